/*
 * A machine with one CPU, for the kernel's own C code to run on in a host process. No program runs:
 * the test does what the current thread might, one entry to the kernel at a time.
 */
#pragma once

#include <object/thread.h>
#include <uapi/syscall_numbers.h>

#define LARGEST_MEMORY (32ul << 20)

/* Leaves the first process's thread as the current one. */
void machine_boot(size_t memory_bytes, bool has_vmfunc);

/* Gives -EINTR if the thread has blocked, ended, or gone to another process. */
long machine_syscall(uint64_t number, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

/* Reads `address` as the current thread, which may fault. False if the thread did not go on. */
bool machine_touch(uintptr_t address);

/* Lets time pass, and then interrupts the current thread, or the idle CPU. */
void machine_tick(uint64_t ns);

/* AddressSanitizer's. The linter has no header for them. */
void __asan_poison_memory_region(const volatile void *start, size_t size);
void __asan_unpoison_memory_region(const volatile void *start, size_t size);
