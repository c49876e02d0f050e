/*
 * The ends, and who holds them. Every function needs the lock, which table_enter takes. A client
 * may close a handle while another of its threads waits on it, so look it up again after each wait.
 *
 * A hold is charged to a client, and keeps its end open. Most holds are handles. The others are
 * inside a socket's queue: a descriptor on its way, or a connection that waits to be accepted. Such
 * a hold is charged to the sender, and when that has gone to a holder of the socket. If there is
 * none then nobody can ever take it out, and it is dropped. That also ends any circle of sockets
 * that hold each other.
 */
#pragma once

#include <chcore/lock.h>
#include <chcore/proto/pipe.h>

struct end;

/* A transfer gives -EAGAIN where it would have to wait. Those that are NULL give EBADF. */
struct end_kind {
    long bytes;           /* the memory that it may come to take */
    struct share *quota;  /* NULL, or a further limit on holds of this kind */
    uint32_t quota_each;  /* for one client */
    uint32_t quota_total; /* and for all */
    unsigned (*readiness)(const struct end *end);
    size_t (*pending)(const struct end *end);
    long (*read)(struct end *end, struct ipc_request *call);
    long (*write)(struct end *end, const struct ipc_request *call);
    /* Frees an end that has no holds. It may release others, and let go of the lock meanwhile. */
    void (*destroy)(struct end *end);
};

/* The first member of each kind's own structure. */
struct end {
    const struct end_kind *kind;
    struct hold *holds;
    struct end *next_unheld;
    uint64_t secret;
    uint64_t serial;
    uint64_t device; /* as in struct pipe_status */
    unsigned ready;
    bool is_listed_unheld; /* a named pipe's end may be opened again before it is destroyed */
};

struct hold {
    struct end *end; /* NULL if the record is free */
    badge_t badge;
    struct hold *next; /* of the end, or of the free ones */
    struct event changed;
    /* Holds that were copied from each other are one open file. A named pipe's end has several. */
    uint64_t opening;
    bool never_waits;
    /* These are NULL in a handle. */
    struct hold **place;   /* the queue's pointer to this hold, which is cleared with it */
    struct end *container; /* the socket, once the hold is in its queue */
};

extern struct lock table_lock;

static inline void table_enter(void)
{
    lock_acquire(&table_lock);
}

/* Destroys the ends that have lost their last hold, lets go of the lock, and gives `result`. */
long table_leave(long result);

/* Makes an end of `size` bytes, all zero. Give it a hold next, which frees it on failure. */
void *end_create(const struct end_kind *kind, size_t size);

/* Wakes the end's waiters and posts its readiness. `news` counts even if it was ready before. */
void end_changed(struct end *end, unsigned news);

/* Gives a handle. `ticket` is then the holder's own. EMFILE, ENFILE: a limit was reached. */
long handle_add(badge_t badge, struct end *end, struct pipe_ticket *ticket);

/* The same for two new ends. */
long handles_add_pair(badge_t badge, struct end *one, struct end *other, struct pipe_pair *pair);

/* Makes a hold for a queue, and stores it in `*place`. */
long hold_add(badge_t badge, struct end *end, struct hold **place);

/* Like handle_add and hold_add, for the same open file as `original`. */
long handle_copy(badge_t badge, const struct hold *original, struct pipe_ticket *ticket);
long hold_copy(badge_t badge, const struct hold *original, struct hold **place);

/* Whether a call with these PIPE_ flags may wait. */
static inline bool hold_may_wait(const struct hold *hold, uint32_t flags)
{
    return !(flags & PIPE_DONT_WAIT) && !hold->never_waits;
}

/* NULL unless `badge` has this handle. */
struct hold *handle_find(badge_t badge, uint32_t handle);

/* NULL unless the ticket is a true one. */
struct hold *ticket_find(const struct pipe_ticket *ticket);

void hold_release(struct hold *hold);

/* The one wait of a client's call. Gives 0, -EAGAIN at the deadline, -EINTR or -ECANCELED. */
int table_wait(struct event *event, deadline_t deadline);

long table_accept_board(badge_t badge, const struct board_offer *offer);
void table_forget(badge_t badge);
