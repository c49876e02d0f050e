/*
 * Between procmgr and /lib/rewriter, which it starts afresh for each program that needs rewriting.
 *
 * The process has no capability and may make no system call but the one that ends it. procmgr maps
 * three things into it beforehand: the desk, the program's file and a heap. It reads the desk again
 * once the process has ended with status 0, and believes nothing there unchecked.
 */
#pragma once

#include <uapi/types.h>

#define REWRITER_PATH "/lib/rewriter"

/* Offsets in the rewriter's slot. */
#define REWRITER_DESK SLOT_MAPPINGS
#define REWRITER_FILE (SLOT_MAPPINGS + 0x40000000)
#define REWRITER_HEAP (SLOT_MAPPINGS + 0x1000000000)

#define REWRITER_TRAMPOLINE_BYTES 0x100000

/* Why a program cannot be made fit for a domain. */
struct obstacle {
    char reason[96];   /* empty if there is no obstacle */
    char sequence[16]; /* empty if the reason concerns the whole file */
    uint64_t address;  /* of that sequence, in the image */
};

struct rewriter_desk {
    /* procmgr fills in these two. */
    uint64_t file_bytes;
    uint64_t heap_bytes;

    struct obstacle obstacle;
    uint32_t sequences;
    uint32_t page_count;
    uint64_t trampoline_address; /* in the image */
    uint64_t trampoline_bytes;
    /* The pages of code that differ, in ascending order. Here their bytes are the rewritten ones.
     */
    struct code_twin pages[MAX_TWINS];
    uint8_t trampolines[REWRITER_TRAMPOLINE_BYTES];
};
