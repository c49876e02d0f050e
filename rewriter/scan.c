#include "scan.h"

#define MODRM_MOD(byte) ((byte) >> 6)
#define MODRM_REG(byte) (((byte) >> 3) & 7)

/* Judges the two bytes that follow a 0F. */
static bool classify(uint8_t opcode, uint8_t next, enum forbidden *kind)
{
    if (opcode == 0x22 && MODRM_REG(next) == 3) /* MOV to CRn ignores the mod bits */
        *kind = FORBIDDEN_MOV_CR3;
    else if (opcode == 0x38 && next == 0x82)
        *kind = FORBIDDEN_INVPCID;
    else if (opcode == 0x01 && next == 0xef)
        *kind = FORBIDDEN_WRPKRU;
    else if (opcode == 0x01 && next == 0xd4)
        *kind = FORBIDDEN_VMFUNC;
    else if (opcode == 0x01 && next == 0xd1) /* QEMU never traps it */
        *kind = FORBIDDEN_XSETBV;
    else if (opcode == 0xae && MODRM_REG(next) == 3 && MODRM_MOD(next) == 3)
        *kind = FORBIDDEN_WRGSBASE;
    else if (opcode == 0x01 && next == 0xfe)
        *kind = FORBIDDEN_INVLPGB;
    else if (opcode == 0x01 && MODRM_REG(next) == 7 && MODRM_MOD(next) != 3)
        *kind = FORBIDDEN_INVLPG;
    else
        return false;
    return true;
}

size_t scan_find(const uint8_t *code, size_t size, size_t from, enum forbidden *kind)
{
    for (size_t at = from; at + SCAN_SEQUENCE_BYTES <= size; at++)
        if (code[at] == 0x0f && classify(code[at + 1], code[at + 2], kind))
            return at;
    return size;
}

const char *scan_name(enum forbidden kind)
{
    static const char *const names[] = {
        [FORBIDDEN_WRPKRU] = "WRPKRU",   [FORBIDDEN_MOV_CR3] = "MOV to CR3",
        [FORBIDDEN_INVLPG] = "INVLPG",   [FORBIDDEN_INVPCID] = "INVPCID",
        [FORBIDDEN_INVLPGB] = "INVLPGB", [FORBIDDEN_VMFUNC] = "VMFUNC",
        [FORBIDDEN_XSETBV] = "XSETBV",   [FORBIDDEN_WRGSBASE] = "WRGSBASE",
    };
    return names[kind];
}
