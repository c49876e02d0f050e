/* The parts of a scattered read or a gathered write, taken as one run of bytes. */
#pragma once

#include <sys/uio.h>

/* Gives their size together, or -EINVAL. */
ssize_t parts_size(const struct iovec *parts, long count);

/* Each copies `size` bytes, from `offset` on in the parts, which must have that many. */
void parts_gather(void *to, const struct iovec *parts, size_t offset, size_t size);
void parts_scatter(const struct iovec *parts, size_t offset, const void *from, size_t size);
