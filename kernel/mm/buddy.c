#include "buddy.h"

static void push(struct buddy *buddy, uint32_t number, unsigned order)
{
    uint32_t next = buddy->first_free[order];

    buddy->frames[number] = (struct frame){.next = next, .order = (uint8_t)order, .is_free = true};
    if (next != BUDDY_NONE)
        buddy->frames[next].previous = number;
    buddy->first_free[order] = number;
}

static void take(struct buddy *buddy, uint32_t number)
{
    struct frame *frame = &buddy->frames[number];

    if (frame->previous != BUDDY_NONE)
        buddy->frames[frame->previous].next = frame->next;
    else
        buddy->first_free[frame->order] = frame->next;
    if (frame->next != BUDDY_NONE)
        buddy->frames[frame->next].previous = frame->previous;
    frame->is_free = false;
}

uint32_t buddy_alloc(struct buddy *buddy, unsigned order)
{
    unsigned found = order;

    while (found <= BUDDY_MAX_ORDER && buddy->first_free[found] == BUDDY_NONE)
        found++;
    if (found > BUDDY_MAX_ORDER)
        return BUDDY_NONE;

    uint32_t number = buddy->first_free[found];
    take(buddy, number);
    while (found-- > order)
        push(buddy, number + (1u << found), found);
    buddy->free_count -= 1u << order;
    return number;
}

void buddy_free(struct buddy *buddy, uint32_t number, unsigned order)
{
    buddy->free_count += 1u << order;
    for (; order < BUDDY_MAX_ORDER; order++) {
        uint32_t other = number ^ (1u << order);
        if (other >= buddy->frame_count || !buddy->frames[other].is_free ||
            buddy->frames[other].order != order)
            break;
        take(buddy, other);
        number &= other;
    }
    push(buddy, number, order);
}

void buddy_add(struct buddy *buddy, uint32_t first, uint32_t end)
{
    while (first < end) {
        unsigned order = BUDDY_MAX_ORDER;
        while (first % (1u << order) || end - first < 1u << order)
            order--;
        buddy_free(buddy, first, order);
        first += 1u << order;
    }
}
