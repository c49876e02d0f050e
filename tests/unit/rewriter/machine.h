/*
 * Runs a toy program on the host's CPU, from a given state until it leaves its own code.
 *
 * Data pages appear wherever it touches them, with contents that depend on the address, so an
 * operand can have any displacement. They are not executable, so a branch to any offset ends the
 * run there.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MACHINE_IMAGE 0x280000000000UL
#define MACHINE_STACK 0x290000000800UL
#define MACHINE_DATA 0x2a0000000000UL
#define MACHINE_GS 0x1230000UL
#define MACHINE_PAGES 8
#define RSP 4

struct state {
    uint64_t registers[16]; /* as instructions number them */
    uint64_t rip;
    uint64_t flags;
    uint8_t xmm[16][16];
};

struct ending {
    struct state state;
    bool left;         /* by a branch out of the code; otherwise it faulted */
    size_t page_count; /* that it touched, the stack's first */
    uint64_t addresses[MACHINE_PAGES];
    uint8_t pages[MACHINE_PAGES][4096];
};

/* Whether nothing of the test process lies there. */
bool machine_may_touch(uint64_t address);

/* `pointer_at`, unless 0, is where memory must hold an address that can be branched to. */
void machine_run(const uint8_t *elf, const struct state *start, uint64_t pointer_at,
                 struct ending *ending);

/* NULL, or what differs. Only the stack below the red zone and `ignored_flags` may. */
const char *machine_compare(const struct state *start, const struct ending *a,
                            const struct ending *b, uint64_t ignored_flags);
