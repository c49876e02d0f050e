/* Where this process and this thread are. Both are found without a system call or a segment. */
#pragma once

#include <uapi/types.h>

/* The linker's name for the first byte of the image, which is loaded at SLOT_IMAGE. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));

static inline uintptr_t slot_base(void)
{
    return (uintptr_t)__ehdr_start - SLOT_IMAGE;
}

static inline const struct process_page *process_page(void)
{
    return (const struct process_page *)(slot_base() + SLOT_INFO);
}

/* This thread's area in this process, whether it started here or came in by a call. */
static inline uintptr_t thread_area(void)
{
    uintptr_t stack;
    __asm__("mov %%rsp, %0" : "=r"(stack));
    return stack & ~(uintptr_t)(AREA_BYTES - 1);
}

/* Below MAX_THREADS, and unique among the live threads in this process. A fork keeps it. */
static inline uint32_t thread_index(void)
{
    return (uint32_t)((thread_area() - SLOT_THREADS) >> AREA_SHIFT) % MAX_THREADS;
}

/* 0 when placed `kernel`, 3 when placed `user`. For reports: nothing should depend on it. */
static inline unsigned current_ring(void)
{
    unsigned selector;
    __asm__ volatile("mov %%cs, %0" : "=r"(selector));
    return selector & 3;
}

/* The time-stamp counter, in units of process_page()->clock_unit. */
static inline uint64_t clock_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

/* The clock that deadlines use. */
static inline deadline_t clock_now(void)
{
    const struct process_page *page = process_page();
    unsigned __int128 ticks = clock_ticks() - page->boot_ticks;
    return (deadline_t)(ticks * page->ns_per_tick_q32 >> 32);
}
