/* A counting semaphore. */
#pragma once

#include <lib/list.h>
#include <lib/object.h>

struct notification {
    struct object object;
    uint64_t count;
    struct list waiters;
};

extern const struct object_type notification_type;

struct notification *notification_create(void);
void notification_signal(struct notification *notification);
long notification_wait(struct notification *notification, deadline_t deadline);
