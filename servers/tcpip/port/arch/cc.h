/* What lwIP needs to know of the compiler and the system. */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifndef SSIZE_MAX
#define SSIZE_MAX LONG_MAX
#endif

#define lwip_htons(value) __builtin_bswap16(value)
#define lwip_htonl(value) __builtin_bswap32(value)
#define LWIP_DONT_PROVIDE_BYTEORDER_FUNCTIONS

/* Secret, so that a peer cannot predict ports or sequence numbers. */
uint32_t port_random(void);
#define LWIP_RAND() port_random()

/* malloc and free, with a cache of small blocks in front. Call them under the stack's lock. */
void *port_allocate(size_t size);
void *port_allocate_zeroed(size_t count, size_t size);
void port_free(void *memory);
