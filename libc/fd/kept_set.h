/*
 * The descriptors of the last poll or select, kept as an epoll keeps its own. A server's loop asks
 * about nearly the same ones each time. It then pays only for the entries that it has changed and
 * for those that are ready, and calls no server.
 *
 * A process has one such set, which serves one thread at a time, and only files that have a board.
 * It holds no reference to them. Whatever it declines is left to the general poll.
 */
#pragma once

#include "fd/boards.h"
#include "fd/table.h"

#define KEPT_BUCKETS 1024
#define KEPT_DECLINED (-EAGAIN)
#define SELECT_SETS 3

struct kept_place {
    const struct board_client *client; /* NULL for an entry that is ignored */
    const struct link *link;
    const uint32_t *ready;
    uint16_t slot;
    uint16_t next; /* in its bucket: a position plus one, or 0 */
};

struct kept_board {
    struct board_client *client;
    struct board_bell *bell;
};

struct kept_set {
    /* As the last call left them. One that has been dropped has the descriptor -1. */
    _Alignas(16) struct pollfd entries[FD_MAX];
    struct kept_place places[FD_MAX];
    uint16_t buckets[KEPT_BUCKETS]; /* by slot */
    /* These have a bit for each position. */
    uint64_t placed[FD_WORDS];
    uint64_t suspects[FD_WORDS]; /* may be ready; after a wait, those that it looked at are */
    int bell;
    cap_t notification;
    struct kept_board boards[BOARD_SERVERS + 1]; /* those in use; the list ends with no client */
    /* What select last asked for, while no poll has changed an entry since. */
    bool is_as_selected;
    uint64_t selected[FD_WORDS][SELECT_SETS];
};

/* Gives the set, or NULL. `sample` is one of the descriptors, to tell whether a set is any use. */
struct kept_set *kept_set_take(int sample);
void kept_set_return(void);

/* Gives false if the descriptor is not open, or has no board. A negative one is ignored. */
bool kept_set_put(struct kept_set *set, size_t position, int fd, short events);

/*
 * Waits for the first `count` entries, and gives how many are ready, an error or KEPT_DECLINED.
 * Whatever `revents` it changes in the set, it changes in `copy` too.
 */
int kept_set_wait(struct kept_set *set, struct pollfd *copy, size_t count, deadline_t deadline);

/* poll, as far as the set can serve it. */
int kept_set_poll(struct pollfd *fds, size_t count, deadline_t deadline);
