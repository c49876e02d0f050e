/* The bytes that have arrived on a connection, in the pbufs that brought them. Zeroed is empty. */
#pragma once

#include <stdbool.h>

#include <lwip/pbuf.h>

struct byte_queue {
    struct pbuf *first; /* linked through `next`; `tot_len` is not kept up */
    struct pbuf *last;
    uint32_t size;
    uint16_t taken; /* from `first` */
    uint16_t spare; /* room after the bytes of `last` */
};

/* Takes over `chain`. */
void byte_queue_append(struct byte_queue *queue, struct pbuf *chain);

/* Adds `size` bytes, which the caller must write where this says. NULL for want of memory. */
void *byte_queue_extend(struct byte_queue *queue, uint16_t size);

/* Copies up to `capacity` bytes, removes them unless `peek`, and gives how many. */
size_t byte_queue_read(struct byte_queue *queue, void *bytes, size_t capacity, bool peek);

void byte_queue_clear(struct byte_queue *queue);
