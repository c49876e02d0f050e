#include "suspicion.h"

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

/* Position-independent code jumps by a table of 32-bit offsets from the table's start. */
static void suspect_table(struct code *code, uint64_t table, uint64_t limit)
{
    struct span bytes = binary_at(code->binary, table);
    int32_t offset;

    for (size_t at = 0; at < limit - table && span_read(bytes, at, &offset, sizeof(offset)) &&
                        code_area(code, table + offset);
         at += sizeof(offset))
        code_mark(code, table + offset, MARK_TARGET);
}

/* An address in the code that is not a function's may be data's, as far as the next sure code. */
static void suspect_data(struct code *code, uint64_t address, uint64_t limit)
{
    if ((code_marks(code, address) & (MARK_ENTRY | MARK_DATA)) == MARK_ENTRY)
        return;
    for (uint64_t at = address; at < limit && code_area(code, at); at++) {
        if (at != address && code_marks(code, at) & MARK_BRANCH)
            return;
        code_mark(code, at, MARK_DATA);
    }
}

static void suspect_taken_addresses(struct code *code)
{
    vector_sort(&code->taken, by_value);
    for (size_t i = 0; i < code->taken.count; i++) {
        uint64_t address = code->taken.items[i];
        uint64_t next = i + 1 < code->taken.count ? code->taken.items[i + 1] : UINT64_MAX;
        if (next != address) {
            suspect_table(code, address, next);
            suspect_data(code, address, next);
        }
    }
}

/* Finds absolute jump tables, tables of labels, and the addends of relocations alike. */
static void suspect_pointers(struct code *code, const Elf64_Phdr *segment)
{
    struct span bytes = span_part(code->binary->file, segment->p_offset, segment->p_filesz);
    const struct area *area = segment->p_flags & PF_X ? code_area(code, segment->p_vaddr) : NULL;
    const uint8_t *marks = area ? area->marks + (segment->p_vaddr - area->address) : NULL;
    uint64_t word;

    for (size_t at = -segment->p_vaddr % sizeof(word); at + sizeof(word) <= bytes.size;
         at += sizeof(word))
        if (!(marks && marks[at] & (MARK_START | MARK_BODY)) &&
            span_read(bytes, at, &word, sizeof(word)))
            code_mark(code, word, MARK_TARGET);
}

static void suspect_branch(struct code *code, const struct area *area, size_t at)
{
    uint8_t opcode = area->bytes[at];
    bool is_near_jcc = at > 0 && area->bytes[at - 1] == 0x0f && (opcode & 0xf0) == 0x80;
    int32_t offset;

    if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0 || opcode == 0xeb)
        code_mark(code, area->address + at + 2 + (int8_t)area->bytes[at + 1], MARK_TARGET);
    else if ((opcode == 0xe8 || opcode == 0xe9 || is_near_jcc) &&
             span_read((struct span){area->bytes, area->size}, at + 1, &offset, sizeof(offset)))
        code_mark(code, area->address + at + 5 + offset, MARK_TARGET);
}

/* Bytes that nothing is known to reach may be code all the same, and branch into what is known. */
static void suspect_unknown_branches(struct code *code, const struct area *area)
{
    _Static_assert(MARK_START == 1 && MARK_BODY == 2, "the shift puts one on the other");

    for (size_t first = 0; first < area->size; first += sizeof(uint64_t)) {
        uint64_t marks;
        __builtin_memcpy(&marks, area->marks + first, sizeof(marks));
        for (uint64_t unknown = ~(marks | marks >> 1) & 0x0101010101010101; unknown;
             unknown &= unknown - 1) {
            size_t at = first + (unsigned)__builtin_ctzll(unknown) / 8;
            if (at + 1 < area->size)
                suspect_branch(code, area, at);
        }
    }
}

/* A function that does arithmetic on its own address can jump to any of its instructions. */
static void suspect_computed_jumps(struct code *code, const struct function *function)
{
    if (!function->jumps_indirectly || !function->takes_own_address)
        return;
    for (uint64_t at = function->start; at < function->end; at++)
        code_mark(code, at, MARK_TARGET);
}

void suspicion_add_marks(struct code *code)
{
    suspect_taken_addresses(code);
    for (size_t i = 0; i < code->binary->segment_count; i++) {
        Elf64_Phdr segment = binary_segment(code->binary, i);
        if (segment.p_type == PT_LOAD)
            suspect_pointers(code, &segment);
    }
    for (size_t i = 0; i < code->areas.count; i++)
        suspect_unknown_branches(code, &code->areas.items[i]);
    for (size_t i = 0; i < code->functions.count; i++)
        suspect_computed_jumps(code, &code->functions.items[i]);
}
