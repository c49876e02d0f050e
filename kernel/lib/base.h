/* What every file of the kernel needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <uapi/errno.h>
#include <uapi/types.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ALIGN_DOWN(value, unit) ((value) & ~((uint64_t)(unit)-1))
#define ALIGN_UP(value, unit) ALIGN_DOWN((value) + (unit)-1, unit)
#define IS_ALIGNED(value, unit) (((value) & ((uint64_t)(unit)-1)) == 0)
#define PAGE_ALIGNED __attribute__((aligned(PAGE_BYTES)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define unlikely(condition) __builtin_expect(!!(condition), 0)

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
size_t strlen(const char *text);

/* One line in the log. Formats know %s, %.*s, %d, %u, %x, %lu and %lx. */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void panic(const char *format, ...);

/* Cuts the text short if it must, and always terminates it. Gives its length. */
__attribute__((format(printf, 3, 4))) size_t format_text(char *out, size_t size, const char *format,
                                                         ...);
size_t format_list(char *out, size_t size, const char *format, __builtin_va_list arguments);

/* For the kernel's own invariants, never for what a process controls. */
#define assert(condition) \
    (unlikely(!(condition)) ? panic("%s:%d: %s", __FILE_NAME__, __LINE__, #condition) : (void)0)
