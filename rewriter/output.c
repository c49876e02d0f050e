#include "output.h"

#include <string.h>

#define NEW_SEGMENTS 2
#define MOST_SEGMENTS 0xff00
#define MOST_PADDING (4UL << 20)
#define SECTION_NAME ".text.trampolines"

struct layout {
    Elf64_Phdr headers;
    Elf64_Phdr trampolines;
};

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) & -unit;
}

static Elf64_Phdr new_segment(uint32_t flags, uint64_t offset, uint64_t address, uint64_t size)
{
    return (Elf64_Phdr){PT_LOAD, flags, offset, address, address, size, size, BINARY_PAGE};
}

static struct layout plan(const struct binary *binary, size_t trampoline_bytes)
{
    uint64_t size = (binary->segment_count + NEW_SEGMENTS) * sizeof(Elf64_Phdr);
    uint64_t offset = round_up(binary->file.size, BINARY_PAGE);
    uint64_t address = 0;
    uint64_t base = 0;

    for (size_t i = 0; i < binary->segment_count; i++) {
        Elf64_Phdr segment = binary_segment(binary, i);
        if (segment.p_type != PT_LOAD || !segment.p_memsz)
            continue;
        if (!address)
            base = (segment.p_vaddr - segment.p_offset) & -BINARY_PAGE;
        address = round_up(segment.p_vaddr + segment.p_memsz, BINARY_PAGE);
    }
    /* Linux before 5.18 takes the headers' address to be the first segment's plus their offset. */
    if (offset > address - base)
        address = base + offset;
    else if (address - base - offset <= MOST_PADDING)
        offset = address - base;

    uint64_t pages = round_up(size, BINARY_PAGE);
    return (struct layout){
        .headers = new_segment(PF_R, offset, address, size),
        .trampolines = new_segment(PF_R | PF_X, offset + pages, address + pages, trampoline_bytes),
    };
}

uint64_t output_trampoline_address(const struct binary *binary)
{
    uint64_t address = plan(binary, 0).trampolines.p_vaddr;

    return binary->segment_count < MOST_SEGMENTS && address < INT64_MAX ? address : 0;
}

static void write_segments(const struct binary *binary, const struct layout *layout, uint8_t *file)
{
    Elf64_Ehdr *header = (Elf64_Ehdr *)file;
    Elf64_Phdr *table = (Elf64_Phdr *)(file + layout->headers.p_offset);
    size_t count = binary->segment_count;

    for (size_t i = 0; i < count; i++) {
        table[i] = binary_segment(binary, i);
        if (table[i].p_type == PT_PHDR) {
            table[i] = layout->headers;
            table[i].p_type = PT_PHDR;
            table[i].p_align = _Alignof(Elf64_Phdr);
        }
    }
    table[count] = layout->headers;
    table[count + 1] = layout->trampolines;
    header->e_phoff = layout->headers.p_offset;
    header->e_phnum = count + NEW_SEGMENTS;
}

/* Empty if the file cannot take another section. */
static struct span section_names(const struct binary *binary)
{
    Elf64_Shdr names = binary_section(binary, binary->header.e_shstrndx);

    if (names.sh_type != SHT_STRTAB || binary->section_count + 1 >= SHN_LORESERVE)
        return (struct span){0};
    return binary_section_bytes(binary, &names);
}

/* A section for the trampolines lets disassemblers and debuggers see them. */
static void write_sections(const struct binary *binary, const Elf64_Phdr *trampolines,
                           uint8_t *file, size_t offset)
{
    Elf64_Ehdr *header = (Elf64_Ehdr *)file;
    Elf64_Shdr *table = (Elf64_Shdr *)(file + offset);
    struct span names = section_names(binary);
    size_t count = binary->section_count;
    size_t names_offset = offset + (count + 1) * sizeof(*table);

    for (size_t i = 0; i < count; i++)
        table[i] = binary_section(binary, i);
    table[count] = (Elf64_Shdr){.sh_name = names.size,
                                .sh_type = SHT_PROGBITS,
                                .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                .sh_addr = trampolines->p_vaddr,
                                .sh_offset = trampolines->p_offset,
                                .sh_size = trampolines->p_filesz,
                                .sh_addralign = 1};
    table[header->e_shstrndx].sh_offset = names_offset;
    table[header->e_shstrndx].sh_size = names.size + sizeof(SECTION_NAME);
    memcpy(file + names_offset, names.bytes, names.size);
    memcpy(file + names_offset + names.size, SECTION_NAME, sizeof(SECTION_NAME));
    header->e_shoff = offset;
    header->e_shnum = count + 1;
}

uint8_t *output_build(const struct code *code, struct span trampolines, size_t *size)
{
    const struct binary *binary = code->binary;
    struct layout layout = plan(binary, trampolines.size);
    size_t sections = round_up(layout.trampolines.p_offset + trampolines.size, sizeof(uint64_t));
    size_t names = section_names(binary).size;

    *size = trampolines.size ? sections : binary->file.size;
    if (trampolines.size && names)
        *size += (binary->section_count + 1) * sizeof(Elf64_Shdr) + names + sizeof(SECTION_NAME);
    uint8_t *file = calloc(*size, 1);
    if (!file)
        return NULL;
    memcpy(file, binary->file.bytes, binary->file.size);
    code_store(code, file);
    if (!trampolines.size)
        return file;
    /* A damaged file's code can lie over its header, which the rest relies on. */
    memcpy(file, &binary->header, sizeof(binary->header));
    memcpy(file + layout.trampolines.p_offset, trampolines.bytes, trampolines.size);
    write_segments(binary, &layout, file);
    if (names)
        write_sections(binary, &layout.trampolines, file, sections);
    return file;
}
