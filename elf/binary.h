/*
 * Reading any x86-64 ELF file, for procmgr and for the rewriter. The bytes are untrusted, and may
 * have any alignment.
 *
 * An object file has no addresses yet, so its file offsets serve as addresses.
 */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BINARY_PAGE 0x1000UL

struct span {
    const uint8_t *bytes;
    size_t size;
};

struct binary {
    struct span file;
    Elf64_Ehdr header;
    size_t section_count;
    size_t segment_count;
};

/*
 * Gives NULL, or what is wrong with the file. On success both tables of headers and every loaded
 * segment lie in the file, and the loaded segments ascend without overlap or wrapping around.
 */
const char *binary_open(struct binary *binary, const void *bytes, size_t size);

/* Beyond the table's end these give an all-zero header. */
Elf64_Phdr binary_segment(const struct binary *binary, size_t index);
Elf64_Shdr binary_section(const struct binary *binary, size_t index);

/* These give an empty span for what the file does not hold. */
struct span binary_section_bytes(const struct binary *binary, const Elf64_Shdr *section);
struct span binary_at(const struct binary *binary, uint64_t address); /* to its segment's end */

/* Whether the address is in the contents of a section that is not marked as instructions. */
bool binary_in_data_section(const struct binary *binary, uint64_t address);
bool binary_find_section(const struct binary *binary, const char *name, Elf64_Shdr *section);

/* Whether relocations or the program itself may write to its code. */
bool binary_has_mutable_code(const struct binary *binary);

struct symbol {
    const char *name;
    uint64_t address;
    uint64_t size;
    unsigned type; /* STT_* */
};

/* Visits the defined symbols of the static and the dynamic table. */
void binary_each_symbol(const struct binary *binary, void (*visit)(void *, const struct symbol *),
                        void *context);

static inline struct span span_part(struct span whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.size || size > whole.size - offset || size == 0)
        return (struct span){0};
    return (struct span){whole.bytes + offset, size};
}

static inline bool span_read(struct span from, uint64_t offset, void *to, size_t size)
{
    struct span part = span_part(from, offset, size);

    if (part.size)
        __builtin_memcpy(to, part.bytes, size);
    return part.size != 0;
}
