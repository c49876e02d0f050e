#include "binary.h"

#include <string.h>

#define DAMAGED "the file is truncated or damaged: "
/* Leaves room above any segment, even a kernel's, for rounding up and for looking ahead. */
#define ADDRESS_LIMIT (UINT64_MAX - 16 * BINARY_PAGE)

static bool holds(const struct binary *binary, uint64_t offset, uint64_t size)
{
    return size == 0 || span_part(binary->file, offset, size).size;
}

Elf64_Phdr binary_segment(const struct binary *binary, size_t index)
{
    Elf64_Phdr entry = {0};

    if (index < binary->segment_count)
        span_read(binary->file, binary->header.e_phoff + index * sizeof(entry), &entry,
                  sizeof(entry));
    return entry;
}

Elf64_Shdr binary_section(const struct binary *binary, size_t index)
{
    Elf64_Shdr entry = {0};

    if (index < binary->section_count)
        span_read(binary->file, binary->header.e_shoff + index * sizeof(entry), &entry,
                  sizeof(entry));
    if (binary->header.e_type == ET_REL)
        entry.sh_addr = entry.sh_offset;
    return entry;
}

static const char *check_segments(struct binary *binary)
{
    const Elf64_Ehdr *header = &binary->header;
    uint64_t end = 0;

    if (header->e_phnum && header->e_phentsize != sizeof(Elf64_Phdr))
        return DAMAGED "its program headers have the wrong size";
    if (!holds(binary, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)))
        return DAMAGED "it ends inside the program headers";
    binary->segment_count = header->e_phnum;
    for (size_t i = 0; i < binary->segment_count; i++) {
        Elf64_Phdr segment = binary_segment(binary, i);
        if (segment.p_type != PT_LOAD)
            continue;
        if (!holds(binary, segment.p_offset, segment.p_filesz))
            return DAMAGED "it ends inside a segment";
        if (segment.p_filesz > segment.p_memsz || segment.p_vaddr > ADDRESS_LIMIT ||
            segment.p_memsz > ADDRESS_LIMIT - segment.p_vaddr)
            return DAMAGED "a segment has an impossible size";
        if (segment.p_memsz == 0)
            continue;
        if (segment.p_vaddr < end)
            return "its segments overlap or are out of order";
        end = segment.p_vaddr + segment.p_memsz;
    }
    return NULL;
}

static const char *check_sections(struct binary *binary)
{
    const Elf64_Ehdr *header = &binary->header;

    if (header->e_shoff == 0)
        return NULL;
    if (header->e_shentsize != sizeof(Elf64_Shdr))
        return DAMAGED "its section headers have the wrong size";
    /* A count too large for the ELF header is kept in the first section's. */
    binary->section_count = 1;
    uint64_t count = header->e_shnum ? header->e_shnum : binary_section(binary, 0).sh_size;
    if (count > binary->file.size || !holds(binary, header->e_shoff, count * sizeof(Elf64_Shdr)))
        return DAMAGED "it ends inside the section headers";
    binary->section_count = count;
    for (size_t i = 1; i < count; i++) {
        Elf64_Shdr section = binary_section(binary, i);
        if (section.sh_type != SHT_NOBITS && !holds(binary, section.sh_offset, section.sh_size))
            return DAMAGED "it ends inside a section";
    }
    return NULL;
}

const char *binary_open(struct binary *binary, const void *bytes, size_t size)
{
    const Elf64_Ehdr *header = &binary->header;

    *binary = (struct binary){.file = {bytes, size}};
    if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return size ? "not an ELF file" : "not an ELF file: it is empty";
    if (!span_read(binary->file, 0, &binary->header, sizeof(*header)))
        return DAMAGED "it ends inside the ELF header";
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_machine != EM_X86_64)
        return "an ELF file for another machine, not for x86-64";
    const char *problem = check_segments(binary);
    return problem ? problem : check_sections(binary);
}

struct span binary_section_bytes(const struct binary *binary, const Elf64_Shdr *section)
{
    if (section->sh_type == SHT_NOBITS)
        return (struct span){0};
    return span_part(binary->file, section->sh_offset, section->sh_size);
}

struct span binary_at(const struct binary *binary, uint64_t address)
{
    for (size_t i = 0; i < binary->segment_count; i++) {
        Elf64_Phdr segment = binary_segment(binary, i);
        uint64_t into = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && into < segment.p_filesz)
            return span_part(binary->file, segment.p_offset + into, segment.p_filesz - into);
    }
    return (struct span){0};
}

bool binary_in_data_section(const struct binary *binary, uint64_t address)
{
    for (size_t i = 0; i < binary->section_count; i++) {
        Elf64_Shdr section = binary_section(binary, i);
        if ((section.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
            section.sh_type != SHT_NOBITS && address - section.sh_addr < section.sh_size)
            return true;
    }
    return false;
}

static struct span string_table(const struct binary *binary, size_t index)
{
    Elf64_Shdr section = binary_section(binary, index);
    struct span table = binary_section_bytes(binary, &section);

    return table.size && table.bytes[table.size - 1] == '\0' ? table : (struct span){0};
}

static const char *string_at(struct span table, size_t offset)
{
    return offset < table.size ? (const char *)table.bytes + offset : "";
}

bool binary_find_section(const struct binary *binary, const char *name, Elf64_Shdr *section)
{
    struct span names = string_table(binary, binary->header.e_shstrndx);

    for (size_t i = 0; i < binary->section_count; i++) {
        *section = binary_section(binary, i);
        if (strcmp(string_at(names, section->sh_name), name) == 0)
            return true;
    }
    return false;
}

static bool has_text_relocations(struct span dynamic)
{
    Elf64_Dyn entry;

    for (size_t at = 0; span_read(dynamic, at, &entry, sizeof(entry)) && entry.d_tag != DT_NULL;
         at += sizeof(entry))
        if (entry.d_tag == DT_TEXTREL || (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_TEXTREL))
            return true;
    return false;
}

bool binary_has_mutable_code(const struct binary *binary)
{
    for (size_t i = 0; i < binary->segment_count; i++) {
        Elf64_Phdr segment = binary_segment(binary, i);
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && segment.p_flags & PF_W)
            return true;
        if (segment.p_type == PT_DYNAMIC &&
            has_text_relocations(span_part(binary->file, segment.p_offset, segment.p_filesz)))
            return true;
    }
    return false;
}

static void each_symbol_of(const struct binary *binary, const Elf64_Shdr *table,
                           void (*visit)(void *, const struct symbol *), void *context)
{
    struct span entries = binary_section_bytes(binary, table);
    struct span names = string_table(binary, table->sh_link);
    Elf64_Sym entry;

    for (size_t at = 0; span_read(entries, at, &entry, sizeof(entry)); at += sizeof(entry)) {
        struct symbol symbol = {string_at(names, entry.st_name), entry.st_value, entry.st_size,
                                ELF64_ST_TYPE(entry.st_info)};
        if (entry.st_shndx == SHN_UNDEF || entry.st_shndx >= SHN_LORESERVE ||
            symbol.type == STT_TLS || symbol.type == STT_SECTION)
            continue;
        /* Link-time optimization leaves symbols in the debugging information. */
        Elf64_Shdr section = binary_section(binary, entry.st_shndx);
        if (!(section.sh_flags & SHF_ALLOC))
            continue;
        if (binary->header.e_type == ET_REL)
            symbol.address += section.sh_addr;
        visit(context, &symbol);
    }
}

void binary_each_symbol(const struct binary *binary, void (*visit)(void *, const struct symbol *),
                        void *context)
{
    static const unsigned types[] = {SHT_SYMTAB, SHT_DYNSYM};

    for (size_t type = 0; type < sizeof(types) / sizeof(*types); type++) {
        for (size_t i = 0; i < binary->section_count; i++) {
            Elf64_Shdr section = binary_section(binary, i);
            if (section.sh_type == types[type]) {
                each_symbol_of(binary, &section, visit, context);
                break; /* ELF allows one of each */
            }
        }
    }
}
