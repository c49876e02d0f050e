/*
 * Marks for `tools/chcore profile`. Each is a NOP whose displacement the emulator recognizes, so it
 * costs next to nothing and does nothing elsewhere. This header needs no other of ChCore's.
 *
 * If any process enters a region, the profile covers only the time inside regions, on the whole
 * machine, and is given per operation. Regions do not nest.
 */
#pragma once

#define PROFILE_MARK_BOOTED 0x43684301
#define PROFILE_MARK_ENTER 0x43684302
#define PROFILE_MARK_LEAVE 0x43684303
#define PROFILE_MARK_OPERATION 0x43684304

#define PROFILE_MARK(mark) __asm__ volatile("nopl %c0(%%rax)" : : "i"(mark) : "memory")

/* The first shell says this. Nothing before it is profiled. */
static inline void profile_booted(void)
{
    PROFILE_MARK(PROFILE_MARK_BOOTED);
}

static inline void profile_enter(void)
{
    PROFILE_MARK(PROFILE_MARK_ENTER);
}

/* `operations` is how many were done since profile_enter(). */
static inline void profile_leave(unsigned operations)
{
    PROFILE_MARK(PROFILE_MARK_LEAVE);
    while (operations--)
        PROFILE_MARK(PROFILE_MARK_OPERATION);
}
