/*
 * The processes that benchmarks call and move. A helper is this same program, started as
 * `bench --helper ROLE NAME [NEXT]`. If bench is killed, it ends within a second.
 */
#pragma once

#include <chcore/ipc.h>

/* It uses all of the CPU's state that a gate can be asked to look after. */
#define EVERYTHING_PROGRAM "/lib/bench-everything"

enum helper_role {
    HELPER_EMPTY,      /* its handler returns 0 */
    HELPER_LEAN,       /* the same, and both sides waive the clearing of their registers */
    HELPER_EVERYTHING, /* like the first, in EVERYTHING_PROGRAM */
    HELPER_RELAY,      /* calls the next helper, and returns one more than that did */
    HELPER_MEMORY,     /* takes a memory_operation */
    HELPER_STORE,      /* see kv.h */
    HELPER_CIPHER,     /* likewise; the next helper is a store */
    HELPER_ROLE_COUNT,
};

enum memory_operation {
    MEMORY_FILL,  /* maps w1 bytes with the flags in w2, and writes to every page */
    MEMORY_CHECK, /* gives 0 if every page still holds what was written */
};

struct helper {
    uint32_t pid; /* 0 unless it is running */
    char name[PROCESS_NAME_BYTES];
    ipc_struct_t connection;
};

/* Starts one placed `user`, and connects to it. `next` is whom it calls. Complains if it fails. */
bool helper_start(struct helper *helper, enum helper_role role, const struct helper *next);

/* Does nothing to one that is not running. */
void helper_stop(struct helper *helper);

/* Moves any process, unless it is there already. `cost` may be NULL. Complains if it fails. */
bool place(uint32_t pid, enum placement placement, struct migration_cost *cost);

static inline bool place_self(enum placement placement)
{
    return place(process_page()->pid, placement, NULL);
}

/* Times empty calls through a `const struct helper`, as a workload's `run`. */
uint64_t helper_time_calls(const void *helper, unsigned operations);

extern const char *const helper_role_names[HELPER_ROLE_COUNT];

/* The helper's side, given the words after --helper. False if it cannot start. */
bool helper_main(int argc, char **argv);
