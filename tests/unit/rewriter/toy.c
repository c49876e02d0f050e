#include "toy.h"

#include <stdlib.h>
#include <string.h>

void toy_init(struct toy *toy)
{
    *toy = (struct toy){
        .header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_DYN,
                   .e_machine = EM_X86_64,
                   .e_phoff = offsetof(struct toy, segments),
                   .e_shoff = offsetof(struct toy, sections),
                   .e_phentsize = sizeof(Elf64_Phdr),
                   .e_phnum = COUNT(toy->segments),
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = COUNT(toy->sections),
                   .e_shstrndx = 2},
        .segments = {{PT_LOAD, PF_R, 0, 0, 0, TOY_PAGE, TOY_PAGE, TOY_PAGE},
                     {PT_LOAD, PF_R | PF_X, TOY_CODE, TOY_CODE, TOY_CODE, 0, 0, TOY_PAGE}},
        .sections = {[1] = {.sh_type = SHT_SYMTAB,
                            .sh_flags = SHF_ALLOC, /* the symbols name this as their section */
                            .sh_offset = offsetof(struct toy, symbols),
                            .sh_link = 2},
                     [2] = {.sh_type = SHT_STRTAB,
                            .sh_offset = offsetof(struct toy, names),
                            .sh_size = sizeof(toy->names)}},
    };
}

size_t toy_size(const struct toy *toy)
{
    return toy->segments[1].p_filesz;
}

void toy_add(struct toy *toy, const void *bytes, size_t size)
{
    memcpy(toy->code + toy_size(toy), bytes, size);
    toy->segments[1].p_filesz += size;
    toy->segments[1].p_memsz += size;
}

void toy_add_hex(struct toy *toy, const char *text)
{
    uint8_t bytes[256];

    toy_add(toy, bytes, parse_hex(text, bytes));
}

void toy_add_branch(struct toy *toy, const char *opcode, int64_t goal)
{
    toy_add_hex(toy, opcode);
    int32_t distance = (int32_t)(goal - (int64_t)toy_size(toy) - 4);
    toy_add(toy, &distance, sizeof(distance));
}

void toy_add_symbol(struct toy *toy, unsigned type, size_t start, size_t size)
{
    toy->symbols[toy->sections[1].sh_size / sizeof(Elf64_Sym)] =
        (Elf64_Sym){.st_info = type, .st_shndx = 1, .st_value = TOY_CODE + start, .st_size = size};
    toy->sections[1].sh_size += sizeof(Elf64_Sym);
}

size_t parse_hex(const char *text, uint8_t *bytes)
{
    size_t size = 0;

    for (; *text; text++) {
        if (*text == ' ')
            continue;
        bytes[size++] = strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
        text++;
    }
    return size;
}

/* SplitMix64's finalizer. */
uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

uint64_t random_word(void)
{
    static uint64_t state;

    if (!state) {
        const char *seed = getenv("CHCORE_SEED");
        state = mix(seed ? strtoull(seed, NULL, 0) : 1);
    }
    state += 0x9e3779b97f4a7c15;
    return mix(state);
}
