/*
 * An epoll lives in its process. It has a bell, for which servers mark the slots that change
 * (<chcore/board.h>), so a wait looks only at those and at what was ready the last time. A file
 * without a board, such as the console, is asked at every wait.
 *
 * epoll_set.c keeps the watches, and epoll_wait.c reports them.
 */
#pragma once

#include <sys/epoll.h>
#include <sys/queue.h>

#include "fd/boards.h"

#define EPOLL_BUCKETS 1024

/* One descriptor of one epoll. It holds no reference, and goes when its file is closed. */
struct watch {
    struct epoll *epoll;
    struct file *file;
    int fd;
    uint32_t wanted; /* with POLLERR and POLLHUP; 0 once a one-shot watch has been reported */
    uint32_t modes;  /* EPOLLET, EPOLLONESHOT and EPOLLEXCLUSIVE */
    bool is_queued;
    epoll_data_t data;
    struct watch *next_of_file;
    LIST_ENTRY(watch) in_bucket;
    TAILQ_ENTRY(watch) in_queue;
};

LIST_HEAD(watch_list, watch);

struct epoll {
    struct file file;
    int bell;
    bool bell_has_sleeper; /* another thread that waits must then take a bell of its own */
    uint64_t sleepers;     /* the bells of the threads that wait */
    struct arming *armings;
    uint32_t board_set; /* the `bit` of each board that a watch has used */
    uint32_t queued;
    TAILQ_HEAD(, watch) queue;                /* the watches that may be ready */
    struct watch_list unposted;               /* those whose file has no board */
    struct watch_list buckets[EPOLL_BUCKETS]; /* the rest, by their slot */
};

/* Guards every epoll, every watch, and each file's list of them. Nothing waits under it. */
extern struct lock epoll_lock;

extern const struct file_ops epoll_ops;

static inline struct watch_list *epoll_bucket(struct epoll *epoll, uint32_t slot)
{
    return &epoll->buckets[slot % EPOLL_BUCKETS];
}

static inline void watch_enqueue(struct watch *watch)
{
    if (watch->is_queued)
        return;
    watch->is_queued = true;
    watch->epoll->queued++;
    TAILQ_INSERT_TAIL(&watch->epoll->queue, watch, in_queue);
}

static inline void watch_dequeue(struct watch *watch)
{
    if (!watch->is_queued)
        return;
    watch->is_queued = false;
    watch->epoll->queued--;
    TAILQ_REMOVE(&watch->epoll->queue, watch, in_queue);
}

/* These two take the lock themselves. The first gives an epoll with one reference. */
int epoll_new(struct epoll **result);
int epoll_await(struct epoll *epoll, struct epoll_event *events, int most, deadline_t deadline);

/* For a file that has joined its board, if it has one. */
int watch_add(struct epoll *epoll, int fd, struct file *file, const struct epoll_event *event);
struct watch *watch_find(const struct epoll *epoll, int fd, const struct file *file);

/* Tells the board what the watch now wants. */
void watch_listen(const struct watch *watch);

/* The operations with which poll, or another epoll, waits for an epoll. */
int epoll_poll(struct poll_entry *entries, size_t count, deadline_t deadline);
int epoll_poll_arm(struct poll_entry *entries, size_t count, cap_t notification);
void epoll_poll_disarm(struct poll_entry *entries, size_t count, cap_t notification);

/* epoll_wait, with a deadline and a negated errno. */
int epoll_wait_until(int fd, struct epoll_event *events, int most, deadline_t deadline);
