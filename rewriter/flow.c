#include "flow.h"

#include "go_table.h"
#include "instruction.h"
#include "suspicion.h"
#include "unwind.h"

#define STT_INDIRECT_FUNCTION 10 /* STT_GNU_IFUNC, which newlib's <elf.h> may lack */
#define LOOK_AHEAD 32            /* instructions */
#define PATCH_REACH 256          /* bytes from a sequence; a short jump and an island are less */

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

/* `offset` is within the area. */
static inline struct shape shape_at(struct code *code, const struct area *area, size_t offset)
{
    return shape_of(&code->shapes, (struct span){area->bytes + offset, area->size - offset});
}

/*
 * The cases of a `switch`: whatever follows a jump and is not filler. They count only if the
 * function is instructions from end to end, as a compiler's is.
 */
static void add_cases(struct code *code, const struct function *function)
{
    const struct area *area = code_area(code, function->start);
    size_t at = function->start - area->address, end = function->end - area->address;
    size_t known = code->pending.count;
    bool flows = true;

    for (struct shape shape; at < end && (shape = shape_at(code, area, at)).length;
         at += shape.length) {
        if (!flows && shape.traits & TRAIT_FILLER)
            continue;
        if (!flows)
            vector_add(&code->pending, area->address + at);
        flows = !(shape.traits & TRAIT_STOPS);
    }
    if (at != end)
        code->pending.count = known;
    for (size_t i = known; i < code->pending.count; i++)
        code_mark(code, code->pending.items[i], MARK_TARGET);
}

static void note_indirect_jump(struct code *code, uint64_t jump)
{
    struct function *function = code_function(code, jump);

    if (function && !function->jumps_indirectly) {
        function->jumps_indirectly = true;
        add_cases(code, function);
    }
}

/* The instruction at `user` takes the address. */
static void note_address(struct code *code, uint64_t user, uint64_t address, bool is_accessed)
{
    vector_add(&code->taken, address);
    if (!code_area(code, address))
        return;
    code_mark(code, address, MARK_TARGET | (is_accessed ? MARK_DATA : 0));
    struct function *function = code_function(code, user);
    if (function && address >= function->start && address < function->end)
        function->takes_own_address = true;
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
    ZydisRegister pointer = whole_register(next.operands[0].reg.value);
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
                       whole_register(operand->reg.value) == pointer;
        }
        if (is_lost)
            return false;
    }
    return false;
}

/* Looking ahead is slow, and whether a function is really data matters only near a patch. */
static bool is_read(const struct code *code, uint64_t lea, uint64_t goal)
{
    const struct function *function = code_function(code, goal);

    return (!function || function->is_near_site) && is_dereferenced(code, lea);
}

static void note_relative_operand(struct code *code, uint64_t user, uint64_t goal, bool is_lea)
{
    if (code_area(code, goal))
        note_address(code, user, goal, !is_lea || is_read(code, user, goal));
    else if (is_lea)
        note_address(code, user, goal, false);
}

/* In a program at a fixed address any constant may be a pointer, though most are not. */
static void note_constants(struct code *code, uint64_t user, bool is_lea)
{
    struct instruction instruction;
    const ZydisDecodedInstructionRaw *raw = &instruction.decoded.raw;

    if (!instruction_skim(code, user, &instruction))
        return;
    code_mark(code, raw->imm[0].value.u, MARK_TARGET);
    if (raw->sib.offset && raw->modrm.mod == 0 && raw->sib.base == 5 && !is_lea &&
        code_area(code, raw->disp.value))
        note_address(code, user, raw->disp.value, true);
}

/* Marks the first `count` bytes of an instruction, which are at most eight, in one step. */
static inline void mark_start(uint8_t *marks, size_t count)
{
    static const uint64_t first_bytes[] = {0,
                                           0x01,
                                           0x0201,
                                           0x020201,
                                           0x02020201,
                                           0x0202020201,
                                           0x020202020201,
                                           0x02020202020201,
                                           0x0202020202020201};
    uint64_t word;

    _Static_assert(MARK_START == 1 && MARK_BODY == 2, "as in the table");
    __builtin_memcpy(&word, marks, sizeof(word));
    word |= first_bytes[count];
    __builtin_memcpy(marks, &word, sizeof(word));
}

static void note_instruction(struct code *code, const struct area *area, size_t offset,
                             struct shape shape)
{
    uint64_t address = area->address + offset, end = address + shape.length;
    uint8_t *marks = area->marks + offset;

    mark_start(marks, shape.length < sizeof(uint64_t) ? shape.length : sizeof(uint64_t));
    for (size_t i = sizeof(uint64_t); i < shape.length; i++)
        marks[i] |= MARK_BODY;
    if (shape.traits & TRAIT_CALL)
        marks[shape.length] |= MARK_TARGET;
    if (shape.traits & TRAIT_DIRECT) {
        uint64_t goal = end + shape_offset(shape, area->bytes + offset);
        code_add_branch(code, goal);
        if (shape.traits & TRAIT_CALL)
            code_mark(code, goal, MARK_ENTRY);
    } else if (shape.traits & TRAIT_RIP_RELATIVE) {
        note_relative_operand(code, address, end + shape_offset(shape, area->bytes + offset),
                              shape.traits & TRAIT_LEA);
    } else {
        if (code->binary->header.e_type == ET_EXEC)
            note_constants(code, address, shape.traits & TRAIT_LEA);
        if (shape.traits & TRAIT_JUMP)
            note_indirect_jump(code, address);
    }
}

/*
 * Marks the run of short, known instructions from `at` that lead nowhere but on, which is most of
 * a program. It gives where the first other one begins, and leaves the last of a function alone.
 */
__attribute__((noinline)) static size_t pass_plain(const union branch *tree, struct area area,
                                                   size_t at)
{
    for (;;) {
        struct shape shape = shape_recall(tree, area.bytes + at);
        size_t length = shape.length;

        if (length - 1 >= sizeof(uint64_t) || shape.traits & ~(TRAIT_LEA | TRAIT_FILLER) ||
            at + length >= area.size || area.marks[at + length] & (MARK_START | MARK_END))
            return at;
        mark_start(area.marks + at, length);
        at += length;
    }
}

static void follow(struct code *code, uint64_t address)
{
    const struct area *area = code_area(code, address);

    for (size_t at = address - area->address; at < area->size && !(area->marks[at] & MARK_START);) {
        if (code->binary->header.e_type != ET_EXEC)
            at = pass_plain(code->shapes.tree, *area, at);
        struct shape shape = shape_at(code, area, at);
        if (!shape.length)
            return;
        note_instruction(code, area, at, shape);
        at += shape.length;
        if (shape.traits & TRAIT_STOPS)
            return;
        /* A call that ends a function may never return, so what follows could be anything. */
        if (area->marks[at] & MARK_END) {
            area->marks[at] |= MARK_TARGET;
            return;
        }
    }
}

/* Both lists are in order. What follows a function, as far as the next, counts with it. */
static void find_functions_near_sites(struct code *code)
{
    const uint64_t *site = code->sites.items, *last = site + code->sites.count;

    for (size_t i = 0; i < code->functions.count; i++) {
        struct function *function = &code->functions.items[i];
        while (site < last && *site + PATCH_REACH < function->start)
            site++;
        function->is_near_site = site < last && (i + 1 == code->functions.count ||
                                                 *site < function[1].start + PATCH_REACH);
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
    find_functions_near_sites(code);
    while (code->pending.count)
        follow(code, code->pending.items[--code->pending.count]);
    suspicion_add_marks(code);
    return !code->functions.failed && !code->pending.failed && !code->taken.failed;
}
