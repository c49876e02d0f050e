#include "scan.h"

#define MODRM_MOD(byte) ((byte) >> 6)
#define MODRM_REG(byte) (((byte) >> 3) & 7)
#define EACH_BYTE(byte) (0x0101010101010101ul * (byte))

/* Judges the two bytes that follow a 0F. */
static bool classify(const uint8_t *escape, enum forbidden *kind)
{
    uint8_t opcode = escape[1], next = escape[2];

    if (opcode != 0x01 && opcode != 0x22 && opcode != 0x38 && opcode != 0xae) /* as most are */
        return false;
    if (opcode == 0x22 && MODRM_REG(next) == 3) /* MOV to CRn ignores the mod bits */
        *kind = FORBIDDEN_MOV_CR3;
    else if (opcode == 0x38 && next == 0x82)
        *kind = FORBIDDEN_INVPCID;
    else if (opcode == 0xae && MODRM_REG(next) == 3 && MODRM_MOD(next) == 3)
        *kind = FORBIDDEN_WRGSBASE;
    else if (opcode == 0x01 && next == 0xef)
        *kind = FORBIDDEN_WRPKRU;
    else if (opcode == 0x01 && next == 0xd4)
        *kind = FORBIDDEN_VMFUNC;
    else if (opcode == 0x01 && next == 0xd1) /* QEMU never traps it */
        *kind = FORBIDDEN_XSETBV;
    else if (opcode == 0x01 && next == 0xfe)
        *kind = FORBIDDEN_INVLPGB;
    else if (opcode == 0x01 && MODRM_REG(next) == 7 && MODRM_MOD(next) != 3)
        *kind = FORBIDDEN_INVLPG;
    else
        return false;
    return true;
}

/* Sets the top bit of each of eight bytes that is 0F, and perhaps of some that follow one. */
static uint64_t mark_escapes(const uint8_t *code)
{
    uint64_t word;

    __builtin_memcpy(&word, code, sizeof(word));
    word ^= EACH_BYTE(0x0f);
    return (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);
}

size_t scan_find(const uint8_t *code, size_t size, size_t from, enum forbidden *kind)
{
    for (size_t word = from; word < size; word += 8) {
        uint64_t marks = word + 8 <= size ? mark_escapes(code + word) : EACH_BYTE(0x80);
        for (; marks; marks &= marks - 1) {
            size_t at = word + (unsigned)__builtin_ctzll(marks) / 8;
            if (at + SCAN_SEQUENCE_BYTES <= size && code[at] == 0x0f && classify(code + at, kind))
                return at;
        }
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
