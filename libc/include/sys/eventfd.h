/* A counter that one thread or process raises to wake another. See docs/events.md. */
#pragma once

#include <stdint.h>

#define EFD_SEMAPHORE 1
#define EFD_NONBLOCK 0x4000 /* O_NONBLOCK */
#define EFD_CLOEXEC 0x40000 /* O_CLOEXEC */

typedef uint64_t eventfd_t;

int eventfd(unsigned value, int flags);
int eventfd_read(int fd, eventfd_t *value);
int eventfd_write(int fd, eventfd_t value);
