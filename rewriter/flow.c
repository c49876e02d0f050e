#include "flow.h"

#include "go_table.h"
#include "instruction.h"
#include "suspicion.h"
#include "unwind.h"

#define STT_INDIRECT_FUNCTION 10 /* STT_GNU_IFUNC, which newlib's <elf.h> may lack */
#define LOOK_AHEAD 32            /* instructions */

static void note_symbol(void *context, const struct symbol *symbol)
{
    struct code *code = context;

    if (symbol->type == STT_FUNC || symbol->type == STT_INDIRECT_FUNCTION)
        code_add_function(code, symbol->address, symbol->size);
    else if (symbol->type != STT_OBJECT)
        code_mark(code, symbol->address, MARK_TARGET);
    else if (!(code_marks(code, symbol->address) & MARK_DATA))
        code_mark_range(code, symbol->address, symbol->size, MARK_DATA);
}

/* Whether the function is instructions from end to end, as a compiler's is. */
static bool is_regular(const struct code *code, const struct function *function)
{
    struct instruction instruction;
    uint64_t at = function->start;

    while (at < function->end && instruction_skim(code, at, &instruction))
        at = instruction_end(&instruction);
    return at == function->end;
}

/* The cases of a `switch`: in a regular function, whatever follows a jump and is not filler. */
static void add_cases(struct code *code, const struct function *function)
{
    struct instruction instruction;
    bool flows = true;

    if (!is_regular(code, function))
        return;
    for (uint64_t at = function->start;
         at < function->end && instruction_skim(code, at, &instruction);
         at = instruction_end(&instruction)) {
        if (!flows && instruction_is_filler(&instruction))
            continue;
        if (!flows) {
            code_mark(code, at, MARK_TARGET);
            vector_add(&code->pending, at);
        }
        flows = instruction_falls_through(&instruction);
    }
}

static void note_indirect_jump(struct code *code, const struct instruction *jump)
{
    struct function *function = code_function(code, jump->address);

    if (function && !function->jumps_indirectly) {
        function->jumps_indirectly = true;
        add_cases(code, function);
    }
}

static void note_address(struct code *code, const struct instruction *instruction, uint64_t address,
                         bool is_accessed)
{
    vector_add(&code->taken, address);
    if (!code_area(code, address))
        return;
    code_mark(code, address, MARK_TARGET | (is_accessed ? MARK_DATA : 0));
    struct function *function = code_function(code, instruction->address);
    if (function && address >= function->start && address < function->end)
        function->takes_own_address = true;
}

static ZydisRegister whole(ZydisRegister part)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

/*
 * Whether the program goes on to reach memory through the address that a LEA gives, in which case
 * that is data even if a symbol calls it a function. It looks only a short way along one path.
 */
static bool is_dereferenced(const struct code *code, uint64_t lea)
{
    struct instruction next;

    if (!instruction_at(code, lea, &next))
        return false;
    ZydisRegister pointer = whole(next.operands[0].reg.value);
    bool outlives_calls = pointer == ZYDIS_REGISTER_RBX || pointer == ZYDIS_REGISTER_RBP ||
                          (pointer >= ZYDIS_REGISTER_R12 && pointer <= ZYDIS_REGISTER_R15);

    for (int steps = 0; steps < LOOK_AHEAD; steps++) {
        bool jumps = instruction_is(&next, ZYDIS_MNEMONIC_JMP) && instruction_is_direct(&next);
        uint64_t at = jumps ? instruction_goal(&next) : instruction_end(&next);
        if ((!jumps && (!instruction_falls_through(&next) || code_marks(code, at) & MARK_END)) ||
            !instruction_at(code, at, &next))
            return false;

        bool is_lost = instruction_is(&next, ZYDIS_MNEMONIC_CALL) && !outlives_calls;
        for (size_t i = 0; i < next.decoded.operand_count && !instruction_is_filler(&next); i++) {
            const ZydisDecodedOperand *operand = &next.operands[i];
            if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                operand->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
                (operand->mem.base == pointer || operand->mem.index == pointer))
                return true;
            is_lost |= operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                       operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
                       whole(operand->reg.value) == pointer;
        }
        if (is_lost)
            return false;
    }
    return false;
}

static void note_operands(struct code *code, const struct instruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &instruction->decoded.raw;
    bool is_lea = instruction_is(instruction, ZYDIS_MNEMONIC_LEA);

    if (instruction_is_rip_relative(instruction)) {
        uint64_t goal = instruction_goal(instruction);
        if (code_area(code, goal))
            note_address(code, instruction, goal,
                         !is_lea || is_dereferenced(code, instruction->address));
        else if (is_lea)
            note_address(code, instruction, goal, false);
    } else if (code->binary->header.e_type == ET_EXEC) {
        /* At a fixed address any constant may be a pointer, though most are not. */
        code_mark(code, raw->imm[0].value.u, MARK_TARGET);
        if (raw->sib.offset && raw->modrm.mod == 0 && raw->sib.base == 5 && !is_lea &&
            code_area(code, raw->disp.value))
            note_address(code, instruction, raw->disp.value, true);
    }
}

static void note_instruction(struct code *code, const struct instruction *instruction)
{
    bool is_call = instruction_is(instruction, ZYDIS_MNEMONIC_CALL);

    code_mark(code, instruction->address, MARK_START);
    code_mark_range(code, instruction->address + 1, instruction->decoded.length - 1, MARK_BODY);
    if (is_call)
        code_mark(code, instruction_end(instruction), MARK_TARGET);
    if (instruction_is_direct(instruction)) {
        code_add_branch(code, instruction_goal(instruction));
        if (is_call)
            code_mark(code, instruction_goal(instruction), MARK_ENTRY);
        return;
    }
    note_operands(code, instruction);
    if (instruction_is(instruction, ZYDIS_MNEMONIC_JMP) &&
        !instruction_is_rip_relative(instruction))
        note_indirect_jump(code, instruction);
}

static void follow(struct code *code, uint64_t at)
{
    struct instruction instruction;

    while (!(code_marks(code, at) & MARK_START) && instruction_skim(code, at, &instruction)) {
        note_instruction(code, &instruction);
        at = instruction_end(&instruction);
        if (!instruction_falls_through(&instruction))
            return;
        /* A call that ends a function may never return, so what follows could be anything. */
        if (code_marks(code, at) & MARK_END) {
            code_mark(code, at, MARK_TARGET);
            return;
        }
    }
}

bool flow_analyze(struct code *code)
{
    if (!code_prepare_marks(code))
        return false;
    binary_each_symbol(code->binary, note_symbol, code);
    unwind_find_functions(code);
    go_find_functions(code);
    if (code->binary->header.e_entry)
        code_add_function(code, code->binary->header.e_entry, 0);
    code_sort_functions(code);
    while (code->pending.count)
        follow(code, code->pending.items[--code->pending.count]);
    suspicion_add_marks(code);
    return !code->functions.failed && !code->pending.failed && !code->taken.failed;
}
