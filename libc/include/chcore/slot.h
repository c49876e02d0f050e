/* Where this process and this thread are. Both are found without a system call. */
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

/* `mov %rsp, %rax` padded to five bytes, or `rdfsbase %rax`; then the start of an `and` to rax. */
#define AREA_FROM_RSP_CODE 0xe08148e089483e3eUL
#define AREA_FROM_FS_CODE 0xe08148c0ae0f48f3UL
#define AREA_NEXT_REGISTER 0x0100000100000000UL /* added to either, it turns rax into rcx */

/*
 * This thread's area in this process, whether it started here or came in by a call.
 *
 * Both the stack pointer and FS point into the area. Rounding the former costs a program nothing,
 * while FS has to be kept by its gates. So only a program that can run on stacks of its own uses
 * FS. It defines __chcore_area_from_fs as the difference between the two codes above, and the
 * linker adds that to each copy. In any other program the symbol is undefined, and so 0.
 */
static inline uintptr_t thread_area(void)
{
    uintptr_t area;

    __asm__ __inline__(".weak __chcore_area_from_fs\n"
                       ".hidden __chcore_area_from_fs\n"
                       ".set .Larea_code, %p1\n"
                       ".irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi\n"
                       ".ifc %0, %%\\name\n"
                       ".quad __chcore_area_from_fs + .Larea_code\n"
                       ".endif\n"
                       ".set .Larea_code, .Larea_code + %p2\n"
                       ".endr\n"
                       ".long %p3"
                       : "=R"(area)
                       : "i"(AREA_FROM_RSP_CODE), "i"(AREA_NEXT_REGISTER), "i"(-AREA_BYTES));
    return area;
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
