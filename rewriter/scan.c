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

/* How many of eight bytes come before the first 0F. Subtracting borrows only from a zero byte. */
static size_t before_escape(const uint8_t *code)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;

    __builtin_memcpy(&word, code, sizeof(word));
    word ^= 0x0f * ones;
    uint64_t found = (word - ones) & ~word & 0x80 * ones;
    return found ? (size_t)__builtin_ctzll(found) / 8 : sizeof(word);
}

size_t scan_find(const uint8_t *code, size_t size, size_t from, enum forbidden *kind)
{
    for (size_t at = from, skip; at + SCAN_SEQUENCE_BYTES <= size; at++) {
        while (at + sizeof(uint64_t) + SCAN_SEQUENCE_BYTES <= size &&
               (skip = before_escape(code + at)))
            at += skip;
        if (code[at] == 0x0f && classify(code[at + 1], code[at + 2], kind))
            return at;
    }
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
