/*
 * A process: a slot, capabilities, endpoints and a place.
 *
 * It lives until it is killed. Its memory, slot and key go then; the object stays as long as
 * anything refers to it, with just enough for a chain of calls to be unwound past it.
 */
#pragma once

#include <mm/vmspace.h>
#include <object/capability.h>
#include <object/place.h>
#include <record.h>

struct endpoint;
struct notification;

enum endpoint_state {
    ENDPOINT_FREE,
    ENDPOINT_IN_USE,
    ENDPOINT_CLOSED,   /* the server has yet to hear of it */
    ENDPOINT_REPORTED, /* and now is cleaning up */
};

/* At SLOT_HANDLERS. */
struct handler_page {
    uintptr_t handler;
    badge_t badges[MAX_ENDPOINTS];
};

/*
 * Guarded by the lock. A call that the kernel carries takes none, and reads `place`, `endpoints`
 * and its own thread's record; so those lose or change a value only while the process is paused.
 */
struct cap_group {
    struct object object;
    uintptr_t base;
    uintptr_t areas; /* that of thread index 0 */
    struct place place;
    uint32_t number; /* in cap_groups[], and of its own space */
    uint32_t uses;   /* see uapi/uses.h */
    uint8_t *syscall_page;
    struct epk *epk; /* its memory domains, or NULL */
    struct vmspace *vmspace;

    enum process_state state;
    uint32_t pid;
    char name[PROCESS_NAME_BYTES];
    uint32_t thread_count; /* born here */
    struct notification *on_death;
    int exit_status;
    struct crash_report crash;
    uint64_t cpu_ns;
    deadline_t log_paid_at;         /* when the lines that it has logged stop counting against it */
    uint64_t spin_limit_ns;         /* 0: none */
    struct migration_cost prepared; /* spent towards its next move */
    struct chore burial;
    uintptr_t forked_stack; /* in the child of a fork: where its first thread goes on */
    uintptr_t forked_area;  /* and that thread's area, which need not hold its stack */
    uint32_t twin_count;    /* see place/twins.h */
    bool runs_twins;
    bool is_stopped;
    bool is_overdrawn;      /* a server has had to pay for one of its threads, so it must end */
    struct list in_remains; /* while it is dead, and a chain of calls still needs its records */

    struct handler_page *handlers; /* NULL unless it is a live server */
    uint32_t server_flags;
    uint64_t calls_retired; /* served on connections that are gone */
    struct list closed_waiters;

    uint32_t endpoint_limit; /* none has ever been at or beyond this */
    uint8_t endpoint_states[MAX_ENDPOINTS];
    struct endpoint *endpoints[MAX_ENDPOINTS];
    struct call_record *records[MAX_THREADS]; /* each holds a reference to its frame */
    struct cap_table caps;
};

extern const struct object_type cap_group_type;

/* Live processes by number. Number 0 is never used. */
extern struct cap_group *cap_groups[MAX_PROCESSES + 1];

/* The body may end processes. */
#define for_each_process(group)                                                                  \
    for (struct cap_group **group_ = cap_groups, *(group); group_ <= cap_groups + MAX_PROCESSES; \
         group_++)                                                                               \
        if (((group) = *group_) != NULL)

/* The process whose slot holds `address` in that space, or NULL. */
struct cap_group *space_member_at(const struct space *space, uintptr_t address);

static inline struct account *account_of(const struct cap_group *group)
{
    return group->vmspace->account;
}

static inline bool cap_group_is_alive(const struct cap_group *group)
{
    return group->state != PROCESS_DEAD;
}

/* Of a live process. */
static inline struct process_page *info_page(const struct cap_group *group)
{
    return entry_frame(vmspace_lookup(group->vmspace, group->base + SLOT_INFO));
}
