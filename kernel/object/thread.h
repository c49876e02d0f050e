/*
 * A thread. It is born in one process, its home, and runs in whichever it has called since.
 *
 * Its saved state names a process and no ring or key: those follow from that process's place
 * when the thread next runs. So a migration has nothing to change in a stopped thread.
 */
#pragma once

#include <arch/cpu.h>
#include <arch/fpu.h>
#include <object/cap_group.h>

enum thread_state {
    THREAD_READY,
    THREAD_RUNNING,
    THREAD_BLOCKED,
    THREAD_ENDED,
};

/* What a walk of the page tables found for a word. Like the TLB, it lasts until a space changes. */
struct futex {
    const struct cap_group *group;
    const uint32_t *word;
    uint64_t space_changes;
    uint64_t name;
    const volatile uint32_t *value; /* the kernel's address for the word */
};

/* Guarded by the lock, but while it runs its own CPU keeps `group` and its saved state. */
struct thread {
    struct object object;
    uint32_t index;
    enum thread_state state;
    struct cap_group *home;
    struct cap_group *group; /* gates do not keep this: entering the kernel brings it up to date */

    /* It goes on either from a whole frame, or at `rip` with `words`, as a call begins or ends. */
    bool has_frame;
    uintptr_t rip;
    uintptr_t rsp;
    struct trap_frame frame;
    uint64_t words[4]; /* a system call's arguments; its result replaces the first */

    uint32_t affinity;   /* a bit for each CPU that it may run on */
    uint32_t cpu_number; /* the last it ran on */

    struct list in_queue;  /* the run queue, or what it waits on */
    struct list in_timers; /* while it waits with a deadline */
    deadline_t deadline;
    struct futex futex; /* the last that it waited on */
    uint32_t wait_flags;
    bool may_be_abandoned; /* a connection has closed since its chain was last found whole */
    uint64_t blocks;       /* how often it has waited */

    struct {
        uintptr_t entry; /* 0: it takes none */
        uintptr_t address;
        bool has_faulted;
    } upcall; /* see posix/upcall.h */

    struct list joiners;
    struct list offers; /* capabilities on their way through its calls */
    struct fpu_state fpu;
};

/* Its home must be alive. */
#define upcall_words(thread) (&(thread)->home->records[(thread)->index]->upcall)

extern const struct object_type thread_type;

/* Live threads by index; none lies at or beyond thread_index_limit. */
extern struct thread *threads[MAX_THREADS];
extern uint32_t thread_index_limit;

/* The body may end threads. */
#define for_each_thread(thread)                                                                \
    for (struct thread **thread_ = threads, *(thread); thread_ < threads + thread_index_limit; \
         thread_++)                                                                            \
        if (((thread) = *thread_) != NULL)
