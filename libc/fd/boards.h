/*
 * The client's side of <chcore/board.h>: files whose server posts their readiness.
 *
 * A process has one board for each such server, and shows it to the server when a wait first needs
 * it. After a restart it shows the same memory to the successor, so a board is never unmapped under
 * a thread that reads it.
 */
#pragma once

#include <chcore/board.h>
#include <chcore/fd.h>
#include <chcore/service.h>

enum {
    BOARD_OF_SOCKET = 1 << 0,
    BOARD_OF_PIPE = 1 << 1,
};

/* One for each server, which the `board` of its kinds' operations points to. */
struct board_client {
    struct service service;
    long (*offer)(const ipc_struct_t *connection, const struct board_offer *offer);
    uint16_t bit;         /* stands for this board in a set of them */
    uint16_t dead_events; /* the readiness of a file whose server has died */

    /* These change under the lock of boards.c. */
    struct board *board;
    cap_t pmo;
    struct link *link;  /* the life of the server that posts on the board; NULL if none does */
    cap_t sign_of_life; /* a thread of that server's; negative if there was no room for it */
    uint64_t given_bells;
    struct board_client *next;
};

/* The start of each file of such a kind. */
struct posted_file {
    struct file file;
    struct link *link; /* to the server that knows the handle; NULL if none does */
    uint32_t handle;
};

/* The clients that have a board. The list only grows. */
extern struct board_client *board_clients;

static inline uint32_t board_index(const struct file *file)
{
    return ((const struct posted_file *)file)->handle % BOARD_SLOTS;
}

static inline bool board_has(const struct file *file)
{
    const struct link *link = ((const struct posted_file *)file)->link;

    return link && link == __atomic_load_n(&file->ops->board->link, __ATOMIC_ACQUIRE);
}

/* Has the file's readiness posted from now on. It gives 0 too if the file's server has died. */
int board_join(const struct file *file);

/* The readiness of a file that has joined. */
static inline uint32_t board_ready(const struct file *file)
{
    const struct board_client *client = file->ops->board;

    if (!board_has(file))
        return client->dead_events;
    return __atomic_load_n(&client->board->slots[board_index(file)].ready, __ATOMIC_SEQ_CST) &
           BOARD_EVENTS;
}

/* Says whether `bell` hears of each of POLLIN, POLLOUT and POLLHUP (any end) in a slot. */
void board_listen(const struct board_client *client, uint32_t index, int bell, uint32_t events);

/*
 * Has the next change for `bell` wake the thread that sleeps on `sleeper`. Look at the board once
 * more before sleeping, and call board_disarm afterwards.
 */
int board_arm(struct board_client *client, int bell, int sleeper);
void board_disarm(const struct board_client *client, int bell, int sleeper);

/*
 * A server that dies posts nothing, so a wait asks the kernel: before it says that nothing is
 * ready, and otherwise once the time in `boards_next_check` has come. Gives whether one has died.
 * Every slot of its board then counts as changed, and every sleeper is woken.
 */
bool boards_check(void);
extern deadline_t boards_next_check;

/* Sleeps until a notification, the deadline or the next check. Gives 0, -EINTR or -ECANCELED. */
int boards_sleep(cap_t notification, deadline_t deadline);

/* In the child of a fork, whose boards are still its parent's. */
void boards_after_fork(void);
