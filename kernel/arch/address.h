/* The two ways in which the kernel sees physical memory: the direct map, and its own image. */
#pragma once

#include <arch/layout.h>
#include <lib/base.h>

static inline void *virtual_of(uint64_t physical)
{
    return (void *)(DIRECT_MAP + physical);
}

static inline uint64_t physical_of(const void *frame)
{
    return (uintptr_t)frame - DIRECT_MAP;
}

/* Where the linker put the parts of the kernel's image. */
extern char image_start[], text_start[], text_end[], init_text_start[], init_text_end[],
    data_start[], image_end[];

static inline uint64_t image_physical(const void *address)
{
    return (uintptr_t)address - KERNEL_BASE;
}
