#include "relocate.h"

#include <string.h>

#include "substitute.h"

#define MODRM_REG_MASK 0x38
#define MODRM_REG_JMP (4 << 3)

static bool uses_stack_pointer(const ZydisDecodedOperand *operand)
{
    ZydisRegister base =
        operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? operand->mem.base : operand->reg.value;

    return base == ZYDIS_REGISTER_RSP || base == ZYDIS_REGISTER_ESP;
}

bool relocate_is_possible(const struct instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    const ZydisDecodedOperand *first = &instruction->operands[0];

    /* Vendors disagree on what an operand-size prefix does to a branch. */
    if (decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        ((decoded->meta.branch_type || instruction_is_direct(instruction)) &&
         decoded->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE && !decoded->raw.rex.W))
        return false;
    /* The return address is pushed before the operand is read, and would land on this one. */
    if (instruction_is(instruction, ZYDIS_MNEMONIC_CALL) &&
        first->type == ZYDIS_OPERAND_TYPE_MEMORY && uses_stack_pointer(first) &&
        first->mem.disp.value < 0 && first->mem.disp.value > -16)
        return false;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_ENDBR64:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return false;
    default:
        return decoded->meta.category != ZYDIS_CATEGORY_SYSCALL &&
               decoded->meta.category != ZYDIS_CATEGORY_INTERRUPT &&
               !(decoded->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED);
    }
}

static void relocate_direct(struct emitter *emitter, const struct instruction *branch)
{
    const ZydisDecodedInstruction *decoded = &branch->decoded;
    uint64_t goal = instruction_goal(branch);
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];

    if (instruction_is(branch, ZYDIS_MNEMONIC_JMP) || instruction_is(branch, ZYDIS_MNEMONIC_CALL)) {
        emit_jump(emitter, goal);
    } else if (decoded->raw.imm[0].size == 32) {
        emit_relative(emitter, branch->bytes, decoded->length, decoded->raw.imm[0].offset, goal);
    } else if ((decoded->opcode & 0xf0) == 0x70) {
        emit_relative(emitter, (uint8_t[6]){0x0f, 0x80 | (decoded->opcode & 0x0f)}, 6, 2, goal);
    } else {
        /* LOOP and JRCXZ have no long form: taken, they skip a jump that skips the long one. */
        memcpy(bytes, branch->bytes, decoded->length);
        bytes[decoded->length - 1] = 2;
        emit_bytes(emitter, bytes, decoded->length);
        emit_bytes(emitter, (uint8_t[]){OPCODE_JMP_SHORT, JUMP_BYTES}, 2);
        emit_jump(emitter, goal);
    }
}

/* The bytes are kept where they can be: Zydis does not always encode what it decoded. */
static void copy(struct emitter *emitter, const struct instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];

    memcpy(bytes, instruction->bytes, decoded->length);
    if (instruction_is(instruction, ZYDIS_MNEMONIC_CALL)) {
        uint8_t *modrm = &bytes[decoded->raw.modrm.offset];
        *modrm = (*modrm & ~MODRM_REG_MASK) | MODRM_REG_JMP;
        emitter->spoiled |= uses_stack_pointer(&instruction->operands[0]);
    }
    if (instruction_is_rip_relative(instruction))
        emit_relative(emitter, bytes, decoded->length, decoded->raw.disp.offset,
                      instruction_goal(instruction));
    else
        emit_bytes(emitter, bytes, decoded->length);
}

void relocate(struct emitter *emitter, const struct instruction *instruction)
{
    size_t before = emitter->bytes.count;

    if (emitter->spoiled || instruction_is(instruction, ZYDIS_MNEMONIC_NOP))
        return;
    if (instruction_is_direct(instruction)) {
        relocate_direct(emitter, instruction);
        return;
    }
    copy(emitter, instruction);
    if (emitter->spoiled) {
        emitter->bytes.count = before;
        emitter->spoiled = false;
        substitute(emitter, instruction);
    }
}
