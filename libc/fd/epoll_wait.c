/* Finding an epoll's ready watches, and sleeping until there is one. */
#include <stdlib.h>

#include "fd/bell.h"
#include "fd/epoll.h"
#include "fd/poll_mixed.h"
#include "fd/poll_until.h"
#include "fd/table.h"

/* The files without a board that one thread has armed, each with a reference. */
struct arming {
    struct arming *next;
    int sleeper;
    size_t count;
    struct poll_entry entries[];
};

static inline void enqueue_slot(struct epoll *epoll, const struct board_client *client,
                                uint32_t slot)
{
    struct watch *watch;

    LIST_FOREACH(watch, epoll_bucket(epoll, slot), in_bucket)
    {
        if (watch->file->ops->board == client && board_index(watch->file) == slot)
            watch_enqueue(watch);
    }
}

__attribute__((always_inline)) static inline void collect_board(struct epoll *epoll,
                                                                const struct board_client *client)
{
    struct board_bell *bell = &client->board->bells[epoll->bell];

    BOARD_TAKE_CHANGES(bell, slot, enqueue_slot(epoll, client, slot));
}

static inline bool has_changes(const struct epoll *epoll, const struct board_client *client)
{
    return epoll->board_set & client->bit &&
           __atomic_load_n(&client->board->bells[epoll->bell].changed_words, __ATOMIC_SEQ_CST);
}

/* Queues every watch that may have become ready. */
__attribute__((always_inline)) static inline void collect(struct epoll *epoll)
{
    struct watch *watch;

    for (const struct board_client *client = board_clients; client; client = client->next) {
        if (has_changes(epoll, client))
            collect_board(epoll, client);
    }
    LIST_FOREACH(watch, &epoll->unposted, in_bucket)
    watch_enqueue(watch);
}

/* NOLINTBEGIN(misc-no-recursion): an epoll may watch another, but never in a circle */
static bool is_ready(struct epoll *epoll);

__attribute__((noinline)) static uint32_t ask_kind(const struct watch *watch)
{
    struct poll_entry entry = {watch->file, (short)watch->wanted, 0};

    if (watch->file->ops == &epoll_ops)
        return is_ready((struct epoll *)watch->file) ? POLLIN : 0;
    return watch->file->ops->poll(&entry, 1, DEADLINE_NOW) > 0 ? (uint16_t)entry.revents : 0;
}

static inline uint32_t events_of(const struct watch *watch)
{
    return watch->wanted & (watch->file->ops->board ? board_ready(watch->file) : ask_kind(watch));
}

static bool is_ready(struct epoll *epoll)
{
    collect(epoll);
    while (epoll->queued && !events_of(TAILQ_FIRST(&epoll->queue)))
        watch_dequeue(TAILQ_FIRST(&epoll->queue));
    return epoll->queued;
}
/* NOLINTEND(misc-no-recursion) */

/* A level-triggered watch goes to the back of the queue, so that a short array starves none. */
static inline void after_report(struct watch *watch, uint32_t events)
{
    if (watch->modes & EPOLLONESHOT) {
        watch->wanted = 0;
        watch_listen(watch);
    } else if (!(watch->modes & EPOLLET)) {
        watch_enqueue(watch);
    } else if (!watch->file->ops->board) {
        /* Such a kind has no edges. Its input is reported while it lasts, and its room once. */
        watch->wanted &= ~(events & POLLOUT);
    }
}

__attribute__((always_inline)) static inline int report(struct epoll *epoll,
                                                        struct epoll_event *events, int most)
{
    int count = 0;

    collect(epoll);
    for (uint32_t left = epoll->queued; left && count < most; left--) {
        struct watch *watch = TAILQ_FIRST(&epoll->queue);
        uint32_t ready = events_of(watch);

        watch_dequeue(watch);
        if (ready) {
            events[count++] = (struct epoll_event){ready, watch->data};
            after_report(watch, ready);
        }
    }
    return count;
}

/* A file that has lost its last reference is about to lose its watches too. */
static bool hold_unless_closing(struct file *file)
{
    uint32_t count = __atomic_load_n(&file->references, __ATOMIC_RELAXED);

    while (count && !__atomic_compare_exchange_n(&file->references, &count, count + 1, true,
                                                 __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        continue;
    return count;
}

static struct arming *list_unposted(struct epoll *epoll)
{
    const struct watch *watch;
    size_t count = 0;

    LIST_FOREACH(watch, &epoll->unposted, in_bucket)
    count++;

    struct arming *arming = malloc(sizeof(*arming) + count * sizeof(*arming->entries));
    if (!arming)
        return NULL;
    arming->count = 0;
    LIST_FOREACH(watch, &epoll->unposted, in_bucket)
    {
        if (watch->wanted && hold_unless_closing(watch->file))
            arming->entries[arming->count++] =
                (struct poll_entry){watch->file, (short)watch->wanted, 0};
    }
    return arming;
}

static void free_arming(struct arming *arming)
{
    for (size_t i = 0; i < arming->count; i++)
        file_put(arming->entries[i].file);
    free(arming);
}

/* It lets go of the lock meanwhile, since one of the files may be another epoll. */
__attribute__((noinline)) static int arm_unposted(struct epoll *epoll, int sleeper)
{
    struct arming *arming = list_unposted(epoll);

    if (!arming)
        return -ENOMEM;
    lock_release(&epoll_lock);
    int result = poll_arm_kinds(arming->entries, arming->count, bell_notification(sleeper));
    if (result)
        free_arming(arming);
    lock_acquire(&epoll_lock);
    if (result == 0) {
        arming->sleeper = sleeper;
        arming->next = epoll->armings;
        epoll->armings = arming;
    }
    return result;
}

/* Likewise. A thread that meets one epoll twice has two armings there, and is disarmed twice. */
__attribute__((noinline)) static void disarm_unposted(struct epoll *epoll, int sleeper)
{
    struct arming **link = &epoll->armings;

    while (*link && (*link)->sleeper != sleeper)
        link = &(*link)->next;

    struct arming *arming = *link;
    if (!arming)
        return;
    *link = arming->next;
    lock_release(&epoll_lock);
    poll_disarm_kinds(arming->entries, arming->count, bell_notification(sleeper));
    free_arming(arming);
    lock_acquire(&epoll_lock);
}

static inline void disarm(struct epoll *epoll, int sleeper)
{
    epoll->sleepers &= ~(1ULL << sleeper);
    for (const struct board_client *client = board_clients; client; client = client->next) {
        if (epoll->board_set & client->bit)
            board_disarm(client, epoll->bell, sleeper);
    }
    if (epoll->armings)
        disarm_unposted(epoll, sleeper);
}

/*
 * For an epoll that was just found not to be ready. Gives 0 if the thread may sleep on `sleeper`,
 * and more if it should look again. Call disarm whatever the result.
 */
static inline int arm(struct epoll *epoll, int sleeper)
{
    epoll->sleepers |= 1ULL << sleeper;
    for (struct board_client *client = board_clients; client; client = client->next) {
        if (epoll->board_set & client->bit && board_arm(client, epoll->bell, sleeper) < 0)
            return -ENOMEM;
        if (has_changes(epoll, client))
            return 1;
    }
    return LIST_EMPTY(&epoll->unposted) ? 0 : arm_unposted(epoll, sleeper);
}

static inline int sleep_on(struct epoll *epoll, int sleeper, deadline_t deadline)
{
    cap_t notification = bell_notification(sleeper);
    int result = notification < 0 ? notification : arm(epoll, sleeper);

    if (result == 0) {
        lock_release(&epoll_lock);
        result = boards_sleep(notification, deadline);
        lock_acquire(&epoll_lock);
    }
    disarm(epoll, sleeper);
    return result;
}

static inline int sleep_once(struct epoll *epoll, deadline_t deadline)
{
    int sleeper = epoll->bell_has_sleeper ? bell_take() : epoll->bell;

    if (sleeper < 0)
        return sleeper;
    epoll->bell_has_sleeper = true;
    int result = sleep_on(epoll, sleeper, deadline);
    if (sleeper == epoll->bell)
        epoll->bell_has_sleeper = false;
    else
        bell_return(sleeper);
    return result;
}

/* After a waking it looks at the boards first, and at the clock only if they have nothing. */
static inline int wait_locked(struct epoll *epoll, struct epoll_event *events, int most,
                              deadline_t deadline)
{
    deadline_t now = clock_now();

    boards_check_if_stale(now);
    for (bool has_slept = false;; has_slept = true) {
        int result = report(epoll, events, most);
        if (result)
            return result;
        if (has_slept)
            now = clock_now();
        if (now >= deadline || now >= __atomic_load_n(&boards_trusted_until, __ATOMIC_RELAXED)) {
            if (boards_check())
                continue;
            if (now >= deadline)
                return 0;
        }
        result = sleep_once(epoll, deadline);
        if (result < 0)
            return result;
    }
}

int epoll_await(struct epoll *epoll, struct epoll_event *events, int most, deadline_t deadline)
{
    lock_acquire(&epoll_lock);
    int result = wait_locked(epoll, events, most, deadline);
    lock_release(&epoll_lock);
    return result;
}

int epoll_wait_until(int fd, struct epoll_event *events, int most, deadline_t deadline)
{
    struct file *file = fd_get_inline(fd);
    int result = -EINVAL;

    if (!file)
        return -EBADF;
    if (file->ops == &epoll_ops && most > 0)
        result = events ? epoll_await((struct epoll *)file, events, most, deadline) : -EFAULT;
    file_put(file);
    return result;
}

int epoll_wait(int epoll, struct epoll_event *events, int most, int timeout_ms)
{
    return (int)posix_result(epoll_wait_until(epoll, events, most, poll_deadline(timeout_ms)));
}

int epoll_poll(struct poll_entry *entries, size_t count, deadline_t deadline)
{
    int ready = 0;

    if (deadline != DEADLINE_NOW)
        return poll_mixed(entries, count, deadline);
    lock_acquire(&epoll_lock);
    for (struct poll_entry *entry = entries; entry < entries + count; entry++) {
        entry->revents =
            entry->events & POLLIN && is_ready((struct epoll *)entry->file) ? POLLIN : 0;
        ready += entry->revents != 0;
    }
    lock_release(&epoll_lock);
    return ready;
}

int epoll_poll_arm(struct poll_entry *entries, size_t count, cap_t notification)
{
    int result = 0;
    size_t tried = 0;

    lock_acquire(&epoll_lock);
    for (; tried < count && result == 0; tried++) {
        struct epoll *epoll = (struct epoll *)entries[tried].file;
        if (entries[tried].events & POLLIN)
            result = is_ready(epoll) ? 1 : arm(epoll, bell_of(notification));
    }
    lock_release(&epoll_lock);
    if (result)
        epoll_poll_disarm(entries, tried, notification);
    return result;
}

void epoll_poll_disarm(struct poll_entry *entries, size_t count, cap_t notification)
{
    lock_acquire(&epoll_lock);
    for (size_t i = 0; i < count; i++)
        disarm((struct epoll *)entries[i].file, bell_of(notification));
    lock_release(&epoll_lock);
}
