/* What musl's calendar and time zones need, beyond prelude.h. time/zone.c is the other side. */
#pragma once

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include <chcore/lock.h>

/* musl's lock is an int that starts as zero, and so is ours. */
#define LOCK(word) lock_acquire((struct lock *)(word))
#define UNLOCK(word) lock_release((struct lock *)(word))

#undef isdigit
#define isdigit(c) ((unsigned)(c) - '0' < 10)

#define __tm_gmtoff tm_gmtoff
#define __tm_zone tm_zone

/* newlib's names for these, which its <time.h> declares. */
#define __timezone _timezone
#define __daylight _daylight
#define __tzname _tzname

#define index transition_index /* <string.h> has a function of this name */

#undef TZNAME_MAX
#define TZNAME_MAX 31

const unsigned char *__map_file(const char *path, size_t *size);
#define __munmap(address, size) __free_zone_file(address)
void __free_zone_file(void *contents);

void *__libc_malloc(size_t size) __asm__("malloc");

/* No program runs with more rights than its user. */
static const struct {
    int secure;
} libc;
