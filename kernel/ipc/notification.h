/* A counting semaphore. */
#pragma once

#include <mm/account.h>
#include <sched/next.h>

struct notification {
    struct object object;
    uint64_t count;
    struct list waiters;
};

extern const struct object_type notification_type;

struct notification *notification_create(struct account *payer);
void notification_signal(struct notification *notification);
struct next notification_wait(struct notification *notification, deadline_t deadline);
