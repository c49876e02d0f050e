#include <ipc/notification.h>
#include <mm/heap.h>
#include <sched/wait.h>

static void destroy(void *object)
{
    wait_wake_all(&((struct notification *)object)->waiters, -EBADF);
    heap_free(object);
}

const struct object_type notification_type = {.destroy = destroy};

struct notification *notification_create(struct account *payer)
{
    struct notification *notification = heap_alloc(payer, sizeof(*notification));

    if (notification) {
        object_init(&notification->object, &notification_type);
        list_init(&notification->waiters);
    }
    return notification;
}

void notification_signal(struct notification *notification)
{
    if (list_is_empty(&notification->waiters))
        notification->count++;
    else
        wait_wake(container_of(notification->waiters.next, struct thread, in_queue), 0);
}

struct next notification_wait(struct notification *notification, deadline_t deadline)
{
    if (!notification->count)
        return wait_on(&notification->waiters, deadline, WAIT_CANCELLABLE);
    notification->count--;
    return answer(0);
}
