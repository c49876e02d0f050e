/* Circular, doubly linked, intrusive lists. A node that is in no list points at itself. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct list {
    struct list *next;
    struct list *previous;
};

#define LIST_EMPTY(head) \
    {                    \
        &(head), &(head) \
    }

#define container_of(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))

/* The body may remove `item`, and no other. */
#define list_for_each(item, head, member)                                                  \
    for (struct list *at_ = (head)->next, *next_ = at_->next;                              \
         at_ != (head) && ((item) = container_of(at_, __typeof__(*(item)), member), true); \
         at_ = next_, next_ = at_->next)

static inline void list_init(struct list *node)
{
    node->next = node;
    node->previous = node;
}

static inline bool list_is_empty(const struct list *head)
{
    return head->next == head;
}

/* Inserting before the head appends. */
static inline void list_insert_before(struct list *position, struct list *node)
{
    node->next = position;
    node->previous = position->previous;
    position->previous->next = node;
    position->previous = node;
}

static inline void list_remove(struct list *node)
{
    struct list around = *node;

    around.previous->next = around.next;
    around.next->previous = around.previous;
    list_init(node);
}
