#include "elf_file.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

#define NAME_BYTES 64
#define LIBC_PREFIX "__chcore_" /* which the build puts before the names in libc's source */

static bool section_header(struct elf_file file, const Elf64_Ehdr *header, size_t index,
                           Elf64_Shdr *section)
{
    return index < header->e_shnum && header->e_shoff <= file.size &&
           elf_read(file, header->e_shoff + index * sizeof(*section), section, sizeof(*section));
}

static bool section_bytes(struct elf_file file, const Elf64_Shdr *section, struct elf_file *part)
{
    if (!elf_holds(file, section->sh_offset, section->sh_size))
        return false;
    *part = (struct elf_file){file.bytes + section->sh_offset, section->sh_size};
    return true;
}

static bool find_tables(struct elf_file file, struct elf_file *symbols, struct elf_file *names)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;

    if (!elf_read(file, 0, &header, sizeof(header)))
        return false;
    for (size_t i = 0; section_header(file, &header, i, &section); i++)
        if (section.sh_type == SHT_SYMTAB)
            return section_bytes(file, &section, symbols) &&
                   section_header(file, &header, section.sh_link, &section) &&
                   section_bytes(file, &section, names);
    return false;
}

/* The nearest symbol at or below `address`. One without a size, from assembly, runs to the next. */
static bool find_symbol(struct elf_file symbols, uint64_t address, Elf64_Sym *best)
{
    Elf64_Sym symbol;
    bool found = false;

    for (uint64_t at = 0; elf_read(symbols, at, &symbol, sizeof(symbol)); at += sizeof(symbol)) {
        unsigned type = ELF64_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_NOTYPE) || symbol.st_value > address ||
            symbol.st_value == 0 || symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS)
            continue;
        if (symbol.st_size && address - symbol.st_value < symbol.st_size) {
            *best = symbol;
            return true;
        }
        if (!found || symbol.st_value > best->st_value)
            *best = symbol;
        found = true;
    }
    return found && best->st_size == 0;
}

bool elf_symbolize(struct elf_file file, uint64_t address, char *text, size_t size)
{
    struct elf_file symbols;
    struct elf_file names;
    Elf64_Sym symbol = {0};
    char name[NAME_BYTES] = "";

    if (!find_tables(file, &symbols, &names) || !find_symbol(symbols, address, &symbol))
        return false;
    for (size_t i = 0; i < sizeof(name) - 1; i++) {
        if (!elf_read(names, symbol.st_name + i, &name[i], 1) || name[i] == '\0')
            break;
        if (name[i] <= ' ' || name[i] > '~')
            name[i] = '?';
    }
    if (name[0] == '\0')
        return false;
    size_t skipped = strncmp(name, LIBC_PREFIX, strlen(LIBC_PREFIX)) ? 0 : strlen(LIBC_PREFIX);
    snprintf(text, size, "%s+0x%lx", name + skipped, (unsigned long)(address - symbol.st_value));
    return true;
}
