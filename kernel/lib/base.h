/* What every file of the kernel needs. */
#pragma once

#include <stdarg.h>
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
#define FLATTEN __attribute__((flatten)) /* inlines all that the function calls */
#define unlikely(condition) __builtin_expect(!!(condition), 0)

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);

/*
 * Formats know %s, %.*s, %d, %u, %x, %lu and %lx. Each cuts the text short if it must, always
 * terminates it, and gives its length.
 */
__attribute__((format(printf, 3, 4))) size_t format_text(char *out, size_t size, const char *format,
                                                         ...);
size_t format_list(char *out, size_t size, const char *format, va_list arguments);
