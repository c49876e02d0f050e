/* Tiny ELF programs made in memory, and the seeded generator that fills them. */
#pragma once

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

#define TOY_PAGE 0x1000
#define TOY_CODE 0x1000 /* the code's address, and its offset in the file */
#define TOY_SYMBOLS 8

/* The first page is loaded read-only, and has room for a test's data. */
struct toy {
    Elf64_Ehdr header;
    Elf64_Phdr segments[3];
    Elf64_Shdr sections[4];
    Elf64_Sym symbols[TOY_SYMBOLS];
    char names[16];
    _Alignas(8) uint8_t data[256];
    _Alignas(TOY_PAGE) uint8_t code[2 * TOY_PAGE];
};

#define TOY_DATA offsetof(struct toy, data)

void toy_init(struct toy *toy);

/* These count in offsets from the start of the code. */
size_t toy_size(const struct toy *toy);
void toy_add(struct toy *toy, const void *bytes, size_t size);
void toy_add_hex(struct toy *toy, const char *text);
void toy_add_branch(struct toy *toy, const char *opcode, int64_t goal);
void toy_add_symbol(struct toy *toy, unsigned type, size_t start, size_t size);

/* "48 8d05" gives three bytes. */
size_t parse_hex(const char *text, uint8_t *bytes);

uint64_t mix(uint64_t value);
uint64_t random_word(void);

static inline size_t random_below(size_t limit)
{
    return random_word() % limit;
}

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
