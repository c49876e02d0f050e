#include "classify.h"

#include <string.h>

#include <uapi/uses.h>

#define FIRST_X87_OPCODE 0xd8
#define LAST_X87_OPCODE 0xdf

static bool begins_with(const char *text, const char *head)
{
    return strncmp(text, head, strlen(head)) == 0;
}

/*
 * Whether a vector instruction only moves bits or computes with integers. The harmless kinds are
 * the ones listed, so that an instruction which nobody thought of counts as mathematics.
 */
static bool ignores_mxcsr(const char *name)
{
    static const char *const kinds[] = {
        "p",       "mov",   "and",  "or",     "xor",     "shuf",   "unpck",
        "blend",   "extr",  "test", "insert", "maskmov", "gather", "broadcast",
        "mpsadbw", "lddqu", "aes",  "sha",    "gf2p8",
    };

    for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
        if (begins_with(name + (*name == 'v'), kinds[i]))
            return true;
    return false;
}

/* State that an instruction reaches without naming it as an operand. */
static uint32_t implied_uses(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_FWAIT:
    case ZYDIS_MNEMONIC_EMMS:
    case ZYDIS_MNEMONIC_FEMMS:
        return USES_X87;
    case ZYDIS_MNEMONIC_LDMXCSR:
    case ZYDIS_MNEMONIC_STMXCSR:
    case ZYDIS_MNEMONIC_VLDMXCSR:
    case ZYDIS_MNEMONIC_VSTMXCSR:
        return USES_SSE_CONTROL;
    case ZYDIS_MNEMONIC_VZEROUPPER:
        return USES_AVX;
    case ZYDIS_MNEMONIC_VZEROALL:
        return USES_AVX | USES_ALL_XMM;
    case ZYDIS_MNEMONIC_FXSAVE:
    case ZYDIS_MNEMONIC_FXSAVE64:
    case ZYDIS_MNEMONIC_XSAVE:
    case ZYDIS_MNEMONIC_XSAVE64:
    case ZYDIS_MNEMONIC_XSAVEC:
    case ZYDIS_MNEMONIC_XSAVEC64:
    case ZYDIS_MNEMONIC_XSAVEOPT:
    case ZYDIS_MNEMONIC_XSAVEOPT64:
    case ZYDIS_MNEMONIC_XSAVES:
    case ZYDIS_MNEMONIC_XSAVES64:
        return USES_X87 | USES_SSE_CONTROL;
    case ZYDIS_MNEMONIC_FXRSTOR:
    case ZYDIS_MNEMONIC_FXRSTOR64:
        return USES_X87 | USES_SSE_CONTROL | USES_ALL_XMM;
    case ZYDIS_MNEMONIC_XRSTOR:
    case ZYDIS_MNEMONIC_XRSTOR64:
    case ZYDIS_MNEMONIC_XRSTORS:
    case ZYDIS_MNEMONIC_XRSTORS64:
        return USES_X87 | USES_SSE_CONTROL | USES_ALL_XMM | USES_AVX;
    case ZYDIS_MNEMONIC_RDFSBASE:
    case ZYDIS_MNEMONIC_WRFSBASE:
        return USES_FS;
    default:
        break;
    }
    /* Key Locker's instructions write XMM registers that Zydis does not all list. */
    if (decoded->meta.isa_ext == ZYDIS_ISA_EXT_KEYLOCKER ||
        decoded->meta.isa_ext == ZYDIS_ISA_EXT_KEYLOCKER_WIDE)
        return USES_ALL_XMM;
    bool is_x87 = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
                  decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
                  decoded->opcode >= FIRST_X87_OPCODE && decoded->opcode <= LAST_X87_OPCODE;
    return is_x87 ? USES_X87 : 0;
}

static uint32_t register_uses(const ZydisDecodedOperand *operand, bool *is_vector)
{
    ZydisRegister name = operand->reg.value;

    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
        *is_vector = true;
        return operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE
                   ? USES_XMM(ZydisRegisterGetId(name))
                   : 0;
    case ZYDIS_REGCLASS_MMX:
        return USES_X87;
    case ZYDIS_REGCLASS_ZMM:
    case ZYDIS_REGCLASS_MASK:
    case ZYDIS_REGCLASS_TMM:
        return USES_EVERYTHING;
    default:
        return name == ZYDIS_REGISTER_FS ? USES_FS : 0;
    }
}

uint32_t instruction_uses(const struct instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    const char *name = ZydisMnemonicGetString(decoded->mnemonic);
    uint32_t uses = implied_uses(decoded);
    bool is_vector = false;

    if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        return USES_EVERYTHING;
    for (size_t i = 0; i < decoded->operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            uses |= register_uses(operand, &is_vector);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                 operand->mem.segment == ZYDIS_REGISTER_FS)
            uses |= USES_FS;
    }
    if (is_vector && decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        uses |= USES_AVX;
    /* A conversion from memory to a general register names no vector register. */
    if (is_vector ? !ignores_mxcsr(name) : begins_with(name + (*name == 'v'), "cvt"))
        uses |= USES_SSE_MATH;
    return uses;
}
