#include "fd/parts.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

ssize_t parts_size(const struct iovec *parts, long count)
{
    size_t total = 0;

    if (count < 0 || count > UIO_MAXIOV)
        return -EINVAL;
    for (long i = 0; i < count; i++) {
        if (parts[i].iov_len > SSIZE_MAX - total)
            return -EINVAL;
        total += parts[i].iov_len;
    }
    return (ssize_t)total;
}

void parts_gather(void *to, const struct iovec *parts, size_t offset, size_t size)
{
    for (char *end = to; size; parts++) {
        if (offset >= parts->iov_len) {
            offset -= parts->iov_len;
            continue;
        }
        size_t piece = MIN(parts->iov_len - offset, size);
        memcpy(end, (const char *)parts->iov_base + offset, piece);
        end += piece;
        size -= piece;
        offset = 0;
    }
}

void parts_scatter(const struct iovec *parts, size_t offset, const void *from, size_t size)
{
    for (const char *rest = from; size; parts++) {
        if (offset >= parts->iov_len) {
            offset -= parts->iov_len;
            continue;
        }
        size_t piece = MIN(parts->iov_len - offset, size);
        memcpy((char *)parts->iov_base + offset, rest, piece);
        rest += piece;
        size -= piece;
        offset = 0;
    }
}
