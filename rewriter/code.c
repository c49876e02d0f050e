#include "code.h"

#include <string.h>

/* `join`: whether the bytes continue the last area, with zeros in between. */
static bool add_bytes(struct code *code, uint64_t address, struct span bytes, bool join)
{
    if (bytes.size == 0)
        return true;
    if (!join)
        vector_add(&code->areas, (struct area){.address = address});
    if (code->areas.failed)
        return false;
    struct area *area = &code->areas.items[code->areas.count - 1];
    size_t at = address - area->address;
    uint8_t *grown = realloc(area->bytes, at + bytes.size + SHAPE_OVERRUN);
    if (!grown)
        return false;
    memset(grown + area->size, 0, at - area->size);
    memcpy(grown + at, bytes.bytes, bytes.size);
    memset(grown + at + bytes.size, 0, SHAPE_OVERRUN);
    area->bytes = grown;
    area->size = at + bytes.size;
    return true;
}

static bool is_code(const Elf64_Phdr *segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags & PF_X && segment->p_filesz;
}

/* A loader maps whole pages, so what precedes a segment in its first page is executable too. */
static bool load_segments(struct code *code)
{
    uint64_t end = 0;

    for (size_t i = 0; i < code->binary->segment_count; i++) {
        Elf64_Phdr segment = binary_segment(code->binary, i);
        if (!is_code(&segment))
            continue;
        uint64_t page = segment.p_vaddr & -BINARY_PAGE;
        uint64_t lead = segment.p_vaddr - (page > end ? page : end);
        if (lead > segment.p_offset)
            lead = segment.p_offset;
        struct span bytes =
            span_part(code->binary->file, segment.p_offset - lead, segment.p_filesz + lead);
        if (!add_bytes(code, segment.p_vaddr - lead, bytes, end && page < end + BINARY_PAGE))
            return false;
        end = segment.p_vaddr + segment.p_filesz;
    }
    return true;
}

static bool load_sections(struct code *code)
{
    for (size_t i = 0; i < code->binary->section_count; i++) {
        Elf64_Shdr section = binary_section(code->binary, i);
        struct span bytes = binary_section_bytes(code->binary, &section);
        if (section.sh_flags & SHF_EXECINSTR && bytes.size &&
            !add_bytes(code, section.sh_addr, bytes, false))
            return false;
    }
    return true;
}

bool code_load(struct code *code, const struct binary *binary)
{
    *code = (struct code){.binary = binary};
    return binary->header.e_type == ET_REL ? load_sections(code) : load_segments(code);
}

bool code_prepare_marks(struct code *code)
{
    size_t total = 0;

    for (size_t i = 0; i < code->areas.count; i++) {
        struct area *area = &code->areas.items[i];
        area->marks = calloc(area->size + SHAPE_OVERRUN, 1);
        if (!area->marks)
            return false;
        total += area->size;
    }
    return shapes_prepare(&code->shapes, total);
}

void code_free(struct code *code)
{
    for (size_t i = 0; i < code->areas.count; i++) {
        free(code->areas.items[i].bytes);
        free(code->areas.items[i].marks);
    }
    free(code->areas.items);
    free(code->functions.items);
    free(code->pending.items);
    free(code->taken.items);
    free(code->sites.items);
    free(code->shapes.tree);
}

void code_store(const struct code *code, uint8_t *file)
{
    for (size_t i = 0; i < code->binary->segment_count; i++) {
        Elf64_Phdr segment = binary_segment(code->binary, i);
        const struct area *area = code_area(code, segment.p_vaddr);
        if (is_code(&segment) && area)
            memcpy(file + segment.p_offset, area->bytes + (segment.p_vaddr - area->address),
                   segment.p_filesz);
    }
}

void code_add_branch(struct code *code, uint64_t address)
{
    const struct area *area = code_area(code, address);
    uint8_t *marks = area ? &area->marks[address - area->address] : NULL;

    if (marks && !(*marks & (MARK_BRANCH | MARK_START)))
        vector_add(&code->pending, address);
    if (marks)
        *marks |= MARK_BRANCH | MARK_TARGET;
}

void code_add_function(struct code *code, uint64_t start, uint64_t size)
{
    const struct area *area = code_area(code, start);

    if (!area || size > area->address + area->size - start)
        return;
    code_mark(code, start, MARK_ENTRY);
    code_add_branch(code, start);
    if (size)
        vector_add(&code->functions, (struct function){.start = start, .end = start + size});
}

static int by_start(const void *left, const void *right)
{
    const struct function *a = left;
    const struct function *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

void code_sort_functions(struct code *code)
{
    struct function *functions = code->functions.items;
    size_t kept = 0;

    vector_sort(&code->functions, by_start);
    for (size_t i = 0; i < code->functions.count; i++) {
        if (kept == 0 || functions[i].start >= functions[kept - 1].end)
            functions[kept++] = functions[i];
        else if (functions[i].end > functions[kept - 1].end)
            functions[kept - 1].end = functions[i].end;
    }
    code->functions.count = kept;
    for (size_t i = 0; i < kept; i++)
        code_mark(code, functions[i].end, MARK_END);
}

struct function *code_function(const struct code *code, uint64_t address)
{
    size_t low = 0;
    size_t high = code->functions.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        struct function *function = &code->functions.items[middle];
        if (address < function->start)
            high = middle;
        else if (address >= function->end)
            low = middle + 1;
        else
            return function;
    }
    return NULL;
}

unsigned code_marks_within(const struct code *code, uint64_t start, uint64_t end)
{
    unsigned marks = 0;

    for (uint64_t at = start; at < end; at++)
        marks |= code_marks(code, at);
    return marks;
}

void code_mark_range(struct code *code, uint64_t start, uint64_t size, unsigned marks)
{
    struct area *area = code_area(code, start);

    for (uint64_t i = 0; area && i < size && start - area->address + i < area->size; i++)
        area->marks[start - area->address + i] |= marks;
}
