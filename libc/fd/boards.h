/*
 * The client's side of <chcore/board.h>: files whose server posts their readiness.
 *
 * A process has one board for each such server, and shows it to the server when a wait first needs
 * it. After a restart it shows the same memory to the successor, so a board is never unmapped under
 * a thread that reads it.
 */
#pragma once

#include <chcore/board.h>
#include <chcore/clock.h>
#include <chcore/fd.h>
#include <chcore/service.h>

enum {
    BOARD_OF_SOCKET = 1 << 0,
    BOARD_OF_PIPE = 1 << 1,
};

#define BOARD_SERVERS 2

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

int board_give_bell(struct board_client *client, int bell) __attribute__((cold));

/*
 * Has the next change for `bell` wake the thread that sleeps on `sleeper`. Look at the board once
 * more before sleeping, and call board_disarm afterwards.
 */
static inline int board_arm(struct board_client *client, int bell, int sleeper)
{
    if (!client->board)
        return 0;
    if (!(__atomic_load_n(&client->given_bells, __ATOMIC_RELAXED) >> sleeper & 1) &&
        board_give_bell(client, sleeper) < 0)
        return -ENOMEM;
    __atomic_or_fetch(&client->board->bells[bell].sleepers, 1ULL << sleeper, __ATOMIC_SEQ_CST);
    return 0;
}

static inline void board_disarm(const struct board_client *client, int bell, int sleeper)
{
    if (client->board)
        __atomic_and_fetch(&client->board->bells[bell].sleepers, ~(1ULL << sleeper),
                           __ATOMIC_RELAXED);
}

/* Runs `statement` for each `slot` that has changed for a struct board_bell, and unmarks it. */
#define BOARD_TAKE_CHANGES(bell, slot, statement)                                            \
    for (uint64_t words_ = __atomic_exchange_n(&(bell)->changed_words, 0, __ATOMIC_SEQ_CST); \
         words_; words_ &= words_ - 1) {                                                     \
        uint32_t word_ = __builtin_ctzl(words_);                                             \
        uint64_t slots_ = __atomic_exchange_n(&(bell)->changed[word_], 0, __ATOMIC_SEQ_CST); \
        for (; slots_; slots_ &= slots_ - 1) {                                               \
            uint32_t slot = word_ * BOARD_WORD_BITS + __builtin_ctzl(slots_);                \
            statement;                                                                       \
        }                                                                                    \
    }

/*
 * A server that dies posts nothing, so a wait asks the kernel: before it says that nothing is
 * ready, and otherwise if it has not done so for BOARD_TRUST_NS. Gives whether one has died. Every
 * slot of its board then counts as changed, and every sleeper is woken.
 */
bool boards_check(void);

#define BOARD_TRUST_NS (10 * NS_PER_MS)

extern deadline_t boards_trusted_until;

static inline void boards_check_if_stale(deadline_t now)
{
    if (__builtin_expect(now >= __atomic_load_n(&boards_trusted_until, __ATOMIC_RELAXED), 0))
        boards_check();
}

/* All that the server has posted of the file, or 0 if it posts nothing for this process. */
static inline uint32_t board_posted(const struct file *file)
{
    if (!board_has(file))
        return 0;
    boards_check_if_stale(clock_now());
    return board_has(file)
               ? __atomic_load_n(&file->ops->board->board->slots[board_index(file)].ready,
                                 __ATOMIC_SEQ_CST)
               : 0;
}

/* Sleeps until a notification, the deadline or the next check. Gives 0, -EINTR or -ECANCELED. */
int boards_sleep(cap_t notification, deadline_t deadline);

/* In the child of a fork, whose boards are still its parent's. */
void boards_after_fork(void);
