/*
 * A split virtqueue, which lies in DMA memory. The driver chooses which descriptors to use; a chain
 * is a run of consecutive ones. One thread at a time, except where it says otherwise.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define QUEUE_MAX_SIZE 256

#define VIRTQ_DESC_F_NEXT 1
#define VIRTQ_DESC_F_WRITE 2 /* the device writes the buffer */

struct virtq_desc {
    uint64_t address;
    uint32_t length;
    uint16_t flags;
    uint16_t next;
};

struct virtq_used_elem {
    uint32_t id; /* the head of a chain */
    uint32_t length;
};

struct virtq_rings {
    _Alignas(16) struct virtq_desc descriptors[QUEUE_MAX_SIZE];
    struct {
        uint16_t flags;
        uint16_t index;
        uint16_t ring[QUEUE_MAX_SIZE + 1]; /* one more for the event index, which is unused */
    } available;
    struct {
        uint16_t flags;
        uint16_t index;
        struct virtq_used_elem ring[QUEUE_MAX_SIZE + 1];
    } used;
};

struct queue {
    volatile struct virtq_rings *rings;
    volatile uint16_t *doorbell;
    uint16_t number;
    uint16_t size; /* a power of two */
    uint16_t offered;
    uint16_t taken;
};

void queue_describe(struct queue *queue, unsigned index, uint64_t physical, uint32_t length,
                    uint16_t flags);

/* The device sees the offered chains only after queue_submit. */
void queue_offer(struct queue *queue, unsigned head);
void queue_submit(struct queue *queue);

/* Whether queue_take would give something. Any thread may ask. */
bool queue_has_used(const struct queue *queue);

/* Takes back a chain that the device has finished with. Its id is below the queue's size. */
bool queue_take(struct queue *queue, struct virtq_used_elem *used);

/* Any thread may call this. After turning them on, look at the queue again before waiting. */
void queue_want_interrupts(struct queue *queue, bool wanted);
