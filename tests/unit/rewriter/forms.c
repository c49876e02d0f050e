#include "forms.h"

#include <string.h>

#include "toy.h"

/* clang-format off */
const struct form forms[] = {
    /* Between registers and memory, at every width. */
    {"01", ANY_REG, 0}, {"22", ANY_REG, 0}, {"38", ANY_REG, 0}, {"48 13", ANY_REG, 0},
    {"66 29", ANY_REG, 0}, {"88", ANY_REG, 0}, {"8a", ANY_REG, 0}, {"4d 89", ANY_REG, 0},
    {"48 8b", ANY_REG, 0}, {"8d", ANY_REG, 0}, {"48 8d", ANY_REG, 0}, {"4a 85", ANY_REG, 0},
    {"0fb6", ANY_REG, 0}, {"48 0f44", ANY_REG, 0}, {"0f92", 0, 0}, {"65 48 8b", ANY_REG, 0},
    {"67 8b", ANY_REG, 0}, {"67 48 8d", ANY_REG, 0}, {"0f1f", 0, 0}, {"0f18", 1, 0},
    /* Atomic, or with hidden operands. */
    {"87", ANY_REG, 0}, {"f0 48 0fb1", ANY_REG, 0}, {"f0 0fc1", ANY_REG, 0}, {"f0 0fc7", 1, 0},
    {"48 f7", 4, 0}, {"d3", 4, 0}, {"ff", 0, 0},
    /* Immediates of every width. */
    {"80", ANY_REG, 1}, {"48 83", ANY_REG, 1}, {"66 81", ANY_REG, 2}, {"81", ANY_REG, 4},
    {"48 81", ANY_REG, 4}, {"f0 81", 0, 4}, {"c1", 0, 1}, {"c6", 0, 1}, {"66 c7", 0, 2},
    {"c7", 0, 4}, {"48 c7", 0, 4}, {"f7", 0, 4}, {"6b", ANY_REG, 1}, {"66 69", ANY_REG, 2},
    {"69", ANY_REG, 4}, {"4c 69", ANY_REG, 4}, {"0fba", 5, 1}, {"48 81 ec", NO_MODRM, 4},
    {"3c", NO_MODRM, 1}, {"15", NO_MODRM, 4}, {"48 2d", NO_MODRM, 4}, {"66 3d", NO_MODRM, 2},
    {"a9", NO_MODRM, 4}, {"b4", NO_MODRM, 1}, {"66 bb", NO_MODRM, 2}, {"b8", NO_MODRM, 4},
    {"41 bd", NO_MODRM, 4}, {"48 b9", NO_MODRM, 8}, {"48 bc", NO_MODRM, 8},
    /* Absolute addresses of 64 bits. */
    {"a0", NO_MODRM, 8}, {"48 a3", NO_MODRM, 8},
    /* The stack. */
    {"6a", NO_MODRM, 1}, {"68", NO_MODRM, 4}, {"ff", 6, 0}, {"8f", 0, 0},
    /* Branches. */
    {"e8", NO_MODRM, 4}, {"e9", NO_MODRM, 4}, {"0f84", NO_MODRM, 4}, {"0f8f", NO_MODRM, 4},
    {"eb", NO_MODRM, 1}, {"72", NO_MODRM, 1}, {"e2", NO_MODRM, 1}, {"e3", NO_MODRM, 1},
    {"ff", 2, 0}, {"ff", 4, 0}, {"65 ff", 2, 0}, {"c2", NO_MODRM, 2},
    /* SSE and AVX. */
    {"0f10", ANY_REG, 0}, {"f3 44 0f7f", ANY_REG, 0}, {"f2 0f58", ANY_REG, 0},
    {"f2 0fc2", ANY_REG, 1}, {"66 0f70", ANY_REG, 1}, {"66 0f3a0f", ANY_REG, 1},
    {"66 0f3a22", ANY_REG, 1}, {"c5f9 ef", ANY_REG, 0}, {"c4e371 0f", ANY_REG, 1},
};
/* clang-format on */
const size_t form_count = COUNT(forms);

static size_t draw_address(uint8_t *bytes, int reg, enum addressing addressing)
{
    static const struct {
        uint8_t mod, rm, sib, length;
    } shapes[] = {
        [BY_REGISTER] = {3, 8, 0, 1},
        [BY_BASE] = {0, 8, 0, 1},
        [BY_DISP8] = {1, 8, 0, 2},
        [BY_DISP32] = {2, 8, 0, 5},
        [BY_SIB] = {0, 4, 0, 2},
        [BY_SIB_DISP8] = {1, 4, 0, 3},
        [BY_SIB_DISP32] = {2, 4, 0, 6},
        [BY_STACK_DISP8] = {1, 4, 0x24, 3},
        [BY_STACK_DISP32] = {2, 4, 0x24, 6},
        [BY_ABSOLUTE] = {0, 4, 0x25, 6},
        [BY_RIP] = {0, 5, 0, 5},
    };
    unsigned rm = shapes[addressing].rm == 8 ? random_below(8) : shapes[addressing].rm;

    bytes[0] =
        shapes[addressing].mod << 6 | (reg == ANY_REG ? random_below(8) : (size_t)reg) << 3 | rm;
    if (shapes[addressing].sib)
        bytes[1] = shapes[addressing].sib;
    return shapes[addressing].length;
}

static void draw_sequence(uint8_t *bytes, enum forbidden kind)
{
    static const uint8_t fixed[][SCAN_SEQUENCE_BYTES] = {
        [FORBIDDEN_WRPKRU] = {0x0f, 0x01, 0xef},  [FORBIDDEN_MOV_CR3] = {0x0f, 0x22, 0x18},
        [FORBIDDEN_INVLPG] = {0x0f, 0x01, 0x38},  [FORBIDDEN_INVPCID] = {0x0f, 0x38, 0x82},
        [FORBIDDEN_INVLPGB] = {0x0f, 0x01, 0xfe}, [FORBIDDEN_VMFUNC] = {0x0f, 0x01, 0xd4},
    };

    memcpy(bytes, fixed[kind], SCAN_SEQUENCE_BYTES);
    if (kind == FORBIDDEN_MOV_CR3 || kind == FORBIDDEN_INVLPG)
        bytes[2] |= random_below(kind == FORBIDDEN_INVLPG ? 3 : 4) << 6 | random_below(8);
}

static bool decode_next(struct sample *sample, size_t index, struct instruction *instruction)
{
    size_t at = sample->starts[index];

    if (!instruction_decode((struct span){sample->bytes + at, sizeof(sample->bytes) - at}, at,
                            instruction))
        return false;
    sample->starts[index + 1] = instruction_end(instruction);
    return true;
}

bool sample_draw(struct sample *sample, const struct form *form, enum addressing addressing,
                 enum forbidden kind, int position)
{
    uint8_t opcode[8];
    struct instruction instruction;

    for (size_t i = 0; i < sizeof(sample->bytes); i += sizeof(uint64_t))
        memcpy(sample->bytes + i, &(uint64_t){random_word()}, sizeof(uint64_t));
    /* MOV to R10W or R10B: its immediate can be a sequence's beginning. */
    size_t start = parse_hex(position == -2 ? "66 41 ba 0000" : "41 b2 00", sample->bytes);
    size_t opcode_size = parse_hex(form->opcode, opcode);
    size_t end = start + opcode_size;
    memcpy(sample->bytes + start, opcode, opcode_size);
    if (form->reg != NO_MODRM)
        end += draw_address(sample->bytes + end, form->reg, addressing);
    end += form->immediate;
    if (position >= (int)(end - start))
        return false;
    if (opcode[opcode_size - 1] >> 4 == 0xa && form->immediate == 8) /* an address that can exist */
        memcpy(sample->bytes + end - 3, "\x21\0", 3);
    if (opcode[0] >> 4 != 0xb && form->immediate == 1 && form->reg == NO_MODRM)
        sample->bytes[end - 1] = 0x0f; /* the one short offset that the tests have a goal for */
    parse_hex("41 b3", sample->bytes + end);
    uint8_t modrm = sample->bytes[start + opcode_size];
    draw_sequence(sample->bytes + start + position, kind);
    if (position + SCAN_SEQUENCE_BYTES > (int)(end - start))
        sample->bytes[start + position + SCAN_SEQUENCE_BYTES] = random_word();

    bool same_reg = !((modrm ^ sample->bytes[start + opcode_size]) & 0x38);
    if (memcmp(sample->bytes + start, opcode, opcode_size) != 0 ||
        (form->reg != NO_MODRM && form->reg != ANY_REG && !same_reg))
        return false;
    sample->starts[0] = 0;
    sample->starts[1] = start;
    return decode_next(sample, 1, &instruction) && sample->starts[2] == end &&
           decode_next(sample, 2, &instruction) && !instruction.decoded.meta.branch_type &&
           !instruction_is(&instruction, ZYDIS_MNEMONIC_POPFQ) &&
           instruction.decoded.meta.isa_ext != ZYDIS_ISA_EXT_X87;
}
