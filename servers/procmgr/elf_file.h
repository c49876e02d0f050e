/*
 * What procmgr asks of a program's file, which elf/binary.h reads. Pure functions over untrusted
 * bytes of any alignment, which also compile for the host.
 *
 * A ChCore program is a static position-independent executable. Its ELF header is its first loaded
 * byte, no page is both writable and code, and it applies its own relocations, all RELATIVE.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <uapi/layout.h>

#include "../../elf/binary.h"

#define ELF_MAX_SEGMENTS 16
#define ELF_REASON_BYTES 160

/* An image must end here. The loader keeps what is above for the start block. */
#define ELF_IMAGE_LIMIT (SLOT_IMAGE_END - SLOT_IMAGE - LARGE_PAGE_BYTES)

/* Addresses count from the start of the image. `address` and `offset` are equal within a page. */
struct elf_segment {
    uint64_t address;
    uint64_t memory_size;
    uint64_t offset;
    uint64_t file_size;
    bool writable;
    bool executable;
};

/* The segments are not empty, lie inside the file and the limit, ascend, and share no page. */
struct elf_program {
    uint64_t entry;
    size_t segment_count;
    struct elf_segment segments[ELF_MAX_SEGMENTS];
    char reason[ELF_REASON_BYTES]; /* why it was refused */
};

/* Whether `file` can be run. Fills `program` with what to load, or else with the reason. */
bool elf_check(struct span file, struct elf_program *program);

/* Writes "function+0x12" for an address in the image, or gives false if no symbol covers it. */
bool elf_symbolize(struct span file, uint64_t address, char *text, size_t size);

static inline uint64_t page_floor(uint64_t address)
{
    return address & ~(uint64_t)(PAGE_BYTES - 1);
}

static inline uint64_t page_ceiling(uint64_t address)
{
    return page_floor(address + PAGE_BYTES - 1);
}
