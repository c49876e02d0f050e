/* An entry is a magic number, 13 fields of 8 hex digits, the name, then the data; both padded. */
#include "cpio.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

enum field {
    FIELD_MODE = 1,
    FIELD_MTIME = 5,
    FIELD_FILE_SIZE = 6,
    FIELD_NAME_SIZE = 11,
    FIELD_COUNT = 13,
};

#define MAGIC "070701"
#define MAGIC_BYTES 6
#define FIELD_DIGITS 8
#define HEADER_BYTES (MAGIC_BYTES + FIELD_COUNT * FIELD_DIGITS)

static size_t padded(size_t offset)
{
    return (offset + 3) & ~(size_t)3;
}

static bool read_field(const char *header, enum field field, uint32_t *value)
{
    const char *digits = header + MAGIC_BYTES + (size_t)field * FIELD_DIGITS;

    *value = 0;
    for (int i = 0; i < FIELD_DIGITS; i++) {
        int letter = digits[i] | ('a' - 'A');
        if (digits[i] >= '0' && digits[i] <= '9')
            *value = *value << 4 | (uint32_t)(digits[i] - '0');
        else if (letter >= 'a' && letter <= 'f')
            *value = *value << 4 | (uint32_t)(letter - 'a' + 10);
        else
            return false;
    }
    return true;
}

int cpio_next(const void *archive, size_t size, size_t *offset, struct cpio_entry *entry)
{
    if (*offset > size || size - *offset < HEADER_BYTES)
        return -EIO;

    const char *header = (const char *)archive + *offset;
    uint32_t name_size = 0;

    if (memcmp(header, MAGIC, MAGIC_BYTES) != 0 || !read_field(header, FIELD_MODE, &entry->mode) ||
        !read_field(header, FIELD_MTIME, &entry->mtime) ||
        !read_field(header, FIELD_FILE_SIZE, &entry->size) ||
        !read_field(header, FIELD_NAME_SIZE, &name_size))
        return -EIO;

    /* Both sizes have 32 bits, so these sums cannot overflow. */
    size_t data = padded(*offset + HEADER_BYTES + name_size);
    entry->name = header + HEADER_BYTES;
    if (!name_size || data + entry->size > size ||
        memchr(entry->name, '\0', name_size) != entry->name + name_size - 1)
        return -EIO;
    entry->bytes = (const char *)archive + data;
    *offset = padded(data + entry->size);
    return strcmp(entry->name, "TRAILER!!!") != 0;
}
