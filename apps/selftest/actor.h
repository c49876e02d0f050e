/* Starting rogues, giving them orders, and learning how they ended. For one thread at a time. */
#pragma once

#include <chcore/process.h>
#include <chcore/service.h>

#include "rogue/rogue.h"

/* The kernel fills the last shared space last, so there is room there for rogues. */
#define PLACEMENT_APART PLACEMENT_IN_SPACE(MAX_SPACES - 1)

struct actor {
    uint32_t pid; /* 0 once it has been reaped */
    ipc_struct_t connection;
    uintptr_t slot;
    enum placement placement;
    unsigned space, key;
    uintptr_t canary, landing;
    struct process_end end;
};

/* The one stage, shared with every rogue that actor_stage has been called for. */
extern struct stage *stage;

/* Gives 0 or a negated error. `placement` may name a space, and `why` may be NULL. */
long actor_start(struct actor *actor, const char *name, enum placement placement,
                 struct refusal *why);
long actor_stage(const struct actor *actor);
void actor_stop(struct actor *actor);

static inline long tell(const struct actor *actor, enum order order, uint64_t a, uint64_t b,
                        uint64_t c)
{
    return ipc_call_words(&actor->connection, order, a, b, c);
}

/* The PKRU that it runs with. */
uint32_t actor_pkru(const struct actor *actor);

/* The placement that puts another process in its space, or placed `user` beside it. */
enum placement actor_beside(const struct actor *actor);

/* Whether it answers, with its canary intact. */
bool actor_is_well(const struct actor *actor);

/* Whether it has died. If so it is reaped, and `end` says how. */
bool actor_died(struct actor *actor);

/* Connects two rogues, and describes the connection. */
long actor_connect(const struct actor *client, const struct actor *server,
                   struct connection_info *info);

/*
 * Sets the stage for a leap to `target` in the actor's ring, with zeros in the registers. Whatever
 * returns, from the stack or from the claimed trap frame, reaches the landing.
 */
struct leap *actor_plan_leap(const struct actor *actor, uintptr_t target);

/* Where the actor sees this word of the stage's scratch page. */
uintptr_t actor_scratch(const struct actor *actor, size_t word);

/* What a gate that the actor runs finds as this thread's index. */
uint64_t actor_gate_index(const struct actor *actor);

/* Where the timer's interrupt enters the kernel. Any domain can read that in the IDT. */
uintptr_t actor_timer_stub(const struct actor *actor);
