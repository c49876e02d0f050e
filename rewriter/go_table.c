#include "go_table.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* The runtime's pcHeader. */
struct table_header {
    uint32_t magic;
    uint8_t sizes[4];
    uint64_t function_count;
    uint64_t file_count;
    uint64_t text;
    uint64_t other_tables[4];
    uint64_t functions; /* the offset of one entry for each, and one for the end of the last */
};

struct table_entry {
    uint32_t start; /* from `text` */
    uint32_t details;
};

void go_find_functions(struct code *code)
{
    struct table_header header;
    struct table_entry pair[2];
    Elf64_Shdr section;

    if (!binary_find_section(code->binary, ".gopclntab", &section) &&
        !binary_find_section(code->binary, ".data.rel.ro.gopclntab", &section))
        return;
    struct span table = binary_section_bytes(code->binary, &section);
    if (!span_read(table, 0, &header, sizeof(header)) ||
        (header.magic != MAGIC_1_18 && header.magic != MAGIC_1_20) || !header.text)
        return;
    for (uint64_t i = 0; i < header.function_count &&
                         span_read(table, header.functions + i * sizeof(*pair), pair, sizeof(pair));
         i++)
        if (pair[1].start > pair[0].start)
            code_add_function(code, header.text + pair[0].start, pair[1].start - pair[0].start);
}
