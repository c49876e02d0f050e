#include "byte_queue.h"

#include <string.h>

#include <lwip/def.h>

/* Small segments that pile up are packed, or a peer could pin a pbuf for each byte of window. */
#define SMALL_BYTES 256
#define PACK_BYTES 2000

static void link_part(struct byte_queue *queue, struct pbuf *part)
{
    if (queue->first)
        queue->last->next = part;
    else
        queue->first = part;
    queue->last = part;
    queue->spare = 0;
}

/* Gives the place of `size` more bytes, in a new part that can hold `capacity`. */
__attribute__((flatten)) static inline void *make_room(struct byte_queue *queue, uint16_t size,
                                                       uint16_t capacity)
{
    struct pbuf *part = pbuf_alloc(PBUF_RAW, capacity, PBUF_RAM);

    if (!part)
        return NULL;
    part->len = size;
    link_part(queue, part);
    queue->spare = capacity - size;
    queue->size += size;
    return part->payload;
}

static inline bool is_packed(const struct byte_queue *queue, uint16_t size)
{
    return queue->first && size <= SMALL_BYTES;
}

__attribute__((noinline)) static void *pack(struct byte_queue *queue, uint16_t size)
{
    if (queue->spare < size)
        return make_room(queue, size, PACK_BYTES);

    void *place = (char *)queue->last->payload + queue->last->len;
    queue->last->len += size;
    queue->spare -= size;
    queue->size += size;
    return place;
}

void *byte_queue_extend(struct byte_queue *queue, uint16_t size)
{
    return is_packed(queue, size) ? pack(queue, size) : make_room(queue, size, size);
}

__attribute__((noinline)) static void append_parts(struct byte_queue *queue, struct pbuf *chain)
{
    while (chain) {
        struct pbuf *part = chain;
        chain = part->next;
        part->next = NULL;

        void *place = is_packed(queue, part->len) ? pack(queue, part->len) : NULL;
        if (place) {
            memcpy(place, part->payload, part->len);
            pbuf_free(part);
        } else {
            queue->size += part->len;
            link_part(queue, part);
        }
    }
}

void byte_queue_append(struct byte_queue *queue, struct pbuf *chain)
{
    if (queue->first || chain->next) {
        append_parts(queue, chain);
        return;
    }
    queue->size = chain->len;
    link_part(queue, chain);
}

static void drop_first(struct byte_queue *queue)
{
    struct pbuf *part = queue->first;
    queue->first = part->next;
    part->next = NULL;
    pbuf_free(part);
}

__attribute__((noinline)) static size_t read_parts(struct byte_queue *queue, void *bytes,
                                                   size_t capacity, bool peek)
{
    size_t copied = 0;
    size_t offset = queue->taken;

    for (struct pbuf *part = queue->first; part && copied < capacity;) {
        size_t length = LWIP_MIN(part->len - offset, capacity - copied);
        memcpy((char *)bytes + copied, (char *)part->payload + offset, length);
        copied += length;
        offset += length;
        if (offset < part->len)
            break;
        offset = 0;
        part = part->next;
        if (!peek)
            drop_first(queue);
    }
    if (!peek) {
        queue->taken = (uint16_t)offset;
        queue->size -= copied;
    }
    return copied;
}

size_t byte_queue_read(struct byte_queue *queue, void *bytes, size_t capacity, bool peek)
{
    size_t size = queue->size;

    if (peek || !size || size > capacity || queue->first->next)
        return read_parts(queue, bytes, capacity, peek);
    memcpy(bytes, (char *)queue->first->payload + queue->taken, size);
    pbuf_free(queue->first);
    *queue = (struct byte_queue){0};
    return size;
}

void byte_queue_clear(struct byte_queue *queue)
{
    while (queue->first)
        drop_first(queue);
    *queue = (struct byte_queue){0};
}
