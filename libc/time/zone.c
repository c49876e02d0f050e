/* What musl's time zones need of this system: zone files, and names that outlive a change of TZ. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include <chcore/lock.h>

#include "base/fork.h"

/* The layout of a zone file is that of RFC 8536, section 3. */
#define HEADER_BYTES 44
#define TYPE_BYTES 6
#define LARGEST_FILE (1 << 20)

enum count {
    UT_FLAGS,
    STANDARD_FLAGS,
    LEAPS,
    TRANSITIONS,
    TYPES,
    NAME_BYTES
};

static size_t count(const unsigned char *header, enum count which)
{
    uint32_t big_endian;

    memcpy(&big_endian, header + 20 + 4 * (size_t)which, sizeof(big_endian));
    return __builtin_bswap32(big_endian);
}

/* The size of a header and its data, whose times have `width` bytes. 0 if they are cut short. */
static size_t block_size(const unsigned char *header, size_t room, size_t width)
{
    if (room < HEADER_BYTES || memcmp(header, "TZif", 4) != 0)
        return 0;
    size_t size = HEADER_BYTES + count(header, TRANSITIONS) * (width + 1) +
                  count(header, TYPES) * TYPE_BYTES + count(header, NAME_BYTES) +
                  count(header, LEAPS) * (width + 4) + count(header, STANDARD_FLAGS) +
                  count(header, UT_FLAGS);
    return size <= room ? size : 0;
}

/* musl follows a file's counts and indexes without checking them, and reads no version 1. */
static bool is_sound(const unsigned char *file, size_t size)
{
    size_t old = block_size(file, size, 4);
    const unsigned char *header = file + old;
    size_t new = old &&file[4] >= '2' ? block_size(header, size - old, 8) : 0;

    if (!new || size - old - new < 2 || header[new] != '\n' || file[size - 1] != '\n')
        return false;

    const unsigned char *indexes = header + HEADER_BYTES + 8 * count(header, TRANSITIONS);
    const unsigned char *types = indexes + count(header, TRANSITIONS);
    const unsigned char *names = types + TYPE_BYTES * count(header, TYPES);
    for (const unsigned char *index = indexes; index < types; index++) {
        if (*index >= count(header, TYPES))
            return false;
    }
    for (const unsigned char *type = types; type < names; type += TYPE_BYTES) {
        if (type[TYPE_BYTES - 1] >= count(header, NAME_BYTES))
            return false;
    }
    return types < names && names[count(header, NAME_BYTES) - 1] == '\0';
}

const unsigned char *__map_file(const char *path, size_t *size)
{
    int error = errno;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    unsigned char *file = NULL;
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_size > 0 &&
        status.st_size <= LARGEST_FILE) {
        *size = (size_t)status.st_size;
        file = malloc(*size);
    }
    if (file && (read(fd, file, *size) != (ssize_t)*size || !is_sound(file, *size))) {
        free(file);
        file = NULL;
    }
    if (fd >= 0)
        close(fd);
    errno = error;
    return file;
}

void __free_zone_file(void *contents)
{
    free(contents);
}

int __month_to_secs(int month, int is_leap);

/* musl takes a rule's month from TZ unchecked, and looks it up in a table. */
int __rule_month_to_secs(int month, int is_leap)
{
    return __month_to_secs((unsigned)month < 12 ? month : 0, is_leap);
}

/* Programs print these without a call of tzset, until which musl leaves them null. */
__attribute__((constructor(101))) static void name_the_first_zone(void)
{
    tzname[0] = tzname[1] = "GMT";
}

/* A struct tm points at its zone's name, and may be printed after TZ has changed. */
static const char *lasting(const char *name)
{
    static struct lock lock ZEROED_BY_FORK;
    static struct name {
        struct name *next;
        char text[];
    } * names;
    size_t size = strlen(name) + 1;

    lock_acquire(&lock);
    struct name *known = names;
    while (known && strcmp(known->text, name) != 0)
        known = known->next;
    if (!known && (known = malloc(sizeof(*known) + size))) {
        memcpy(known->text, name, size);
        known->next = names;
        names = known;
    }
    lock_release(&lock);
    return known ? known->text : "";
}

void __musl_secs_to_zone(long long time, int is_local, int *is_dst, long *offset,
                         long *other_offset, const char **name);

void __secs_to_zone(long long time, int is_local, int *is_dst, long *offset, long *other_offset,
                    const char **name)
{
    __musl_secs_to_zone(time, is_local, is_dst, offset, other_offset, name);
    *name = lasting(*name);
}
