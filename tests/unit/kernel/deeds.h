/* What random programs do. They choose their arguments by looking at the kernel's own tables. */
#pragma once

#include "machine.h"

/* How often things worked, so that a run in which they never do cannot pass. */
struct tally {
    unsigned started, connected, called, migrated, scribbled, refused, shared, bridged;
    unsigned forked, unshared, in_domain, mixed;
};

extern struct tally tally;
extern uint64_t deeds_seed;

uint64_t draw(uint64_t below);
size_t some_size(void);

/* The process that has the current thread, and the thread's area in it. */
struct cap_group *here(void);
uintptr_t own_area(void);

long count_refusal(long result);

#define CALL_4(name, a, b, c, d, ...) \
    count_refusal(                    \
        machine_syscall(SYS_##name, (uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d)))
#define CALL(...) CALL_4(__VA_ARGS__, 0, 0, 0, 0)

/* One deed of the current thread. That of the first process is always a well-behaved manager's. */
void do_random_deed(void);

/* A page of the current thread's own, for arguments; 0 if touching it was the end of its turn. */
uintptr_t scratch_page(void);

/* As the entry of the server that has the current thread would. */
void return_from_call(void);
