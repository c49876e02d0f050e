/* x86 keeps stores in order, and loads, so only a load after a store needs a real fence. */
#include "queue.h"

#define VIRTQ_AVAIL_F_NO_INTERRUPT 1
#define VIRTQ_USED_F_NO_NOTIFY 1

void queue_describe(struct queue *queue, unsigned index, uint64_t physical, uint32_t length,
                    uint16_t flags)
{
    queue->rings->descriptors[index] = (struct virtq_desc){
        .address = physical,
        .length = length,
        .flags = flags,
        .next = flags & VIRTQ_DESC_F_NEXT ? (uint16_t)(index + 1) : 0,
    };
}

void queue_offer(struct queue *queue, unsigned head)
{
    queue->rings->available.ring[queue->offered++ & (queue->size - 1)] = (uint16_t)head;
}

void queue_submit(struct queue *queue)
{
    if (queue->rings->available.index == queue->offered)
        return;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    queue->rings->available.index = queue->offered;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (!(queue->rings->used.flags & VIRTQ_USED_F_NO_NOTIFY))
        *queue->doorbell = queue->number;
}

bool queue_has_used(const struct queue *queue)
{
    return queue->rings->used.index != __atomic_load_n(&queue->taken, __ATOMIC_RELAXED);
}

bool queue_take(struct queue *queue, struct virtq_used_elem *used)
{
    while (queue_has_used(queue)) {
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        *used = queue->rings->used.ring[queue->taken & (queue->size - 1)];
        __atomic_store_n(&queue->taken, queue->taken + 1, __ATOMIC_RELAXED);
        if (used->id < queue->size)
            return true;
    }
    return false;
}

void queue_want_interrupts(struct queue *queue, bool wanted)
{
    queue->rings->available.flags = wanted ? 0 : VIRTQ_AVAIL_F_NO_INTERRUPT;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
