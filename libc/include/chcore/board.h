/*
 * A board is memory that a client shares with a server, where the server posts the readiness of
 * each of that client's handles. The client learns what is ready without a call, and can sleep on
 * the boards of several servers at once. epoll and a poll over several kinds are built on this.
 *
 * A client has up to BOARD_BELLS bells. A bell stands for one set of handles that somebody waits
 * for, and has a notification on which one thread can sleep. The client says in each handle's slot
 * which bells want to hear of it. When the handle gains such an event, the server marks the slot as
 * changed for each of those bells, and notifies whoever sleeps on them.
 *
 * The client can write anything to its board. The server reads only masks of bells there, in which
 * every value is valid, so the client can harm only itself.
 */
#pragma once

#include <poll.h>

#include <chcore/ipc.h>

#define BOARD_SLOTS 4096 /* a handle's slot is the handle modulo this */
#define BOARD_BELLS 64
#define BOARD_WORD_BITS 64

#define BOARD_END_EVENTS (POLLERR | POLLHUP | POLLRDHUP)
#define BOARD_EVENTS (POLLIN | POLLOUT | BOARD_END_EVENTS)

struct board_slot {
    /* The client writes these. Each has a bit for every bell. */
    uint64_t on_input;
    uint64_t on_output;
    uint64_t on_end;
    /* The server writes this. Only BOARD_EVENTS mean anything. */
    uint32_t ready;
};

struct board_bell {
    uint64_t sleepers; /* the bells to notify at the next change, which clears this */
    uint64_t changed_words;
    uint64_t changed[BOARD_SLOTS / BOARD_WORD_BITS];
};

struct board {
    struct board_bell bells[BOARD_BELLS];
    struct board_slot slots[BOARD_SLOTS];
};

#define BOARD_BYTES ((sizeof(struct board) + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES)

/*
 * The request of a server's `board` call. The capability at position 0 is the notification of that
 * bell, or for BOARD_ITSELF a pmo of BOARD_BYTES. Each is given once (EEXIST).
 *
 * For the board the server leaves a capability at position 0 in return: a thread that lasts as long
 * as the server does. So the client can ask the kernel whether the server lives, and not call it.
 */
struct board_offer {
    uint32_t bell;
};

#define BOARD_ITSELF BOARD_BELLS

/* The rest is for the server, which calls all of it under one lock. */

/* What the server keeps for a client. All zero is a client without a board. */
struct board_tie {
    struct board *board;
    uint64_t known_bells;
    uint16_t notifications[BOARD_BELLS];
};

/* Call once, before registering. */
long board_prepare(void);

/* Serves a `board` call. After BOARD_ITSELF, post each handle that the client has already. */
long board_accept(struct board_tie *tie, badge_t badge, const struct board_offer *offer);

/* For a client that has gone. */
void board_drop(struct board_tie *tie, badge_t badge);

/* The half of board_post that tells the bells. */
void board_announce(const struct board_tie *tie, uint32_t index, uint32_t news);

/*
 * Posts all of a handle's readiness, for a client that has a board. `news` has the events that have
 * just happened, which may have been ready before: more input is news to an edge-triggered wait.
 *
 * The server posts and then looks who listens. The client says that it listens and then looks at
 * what is posted. Both write with a barrier, so at least one of them sees the other.
 */
static inline void board_post(const struct board_tie *tie, uint32_t handle, uint32_t ready,
                              uint32_t news)
{
    __atomic_store_n(&tie->board->slots[handle % BOARD_SLOTS].ready, ready, __ATOMIC_SEQ_CST);
    if (news)
        board_announce(tie, handle % BOARD_SLOTS, news);
}
