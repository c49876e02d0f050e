/* A jumper and the domains around it, kept from one leap to the next for as long as they live. */
#pragma once

#include <cases.h>

#include "actor.h"
#include "gate_map.h"

enum role {
    AS_STRANGER,
    AS_CLIENT,
    AS_SERVER,
};

struct troupe {
    enum role role;
    struct actor jumper;
    struct actor client, server; /* the jumper stands in for the one that its role names */
    struct connection_info gate;
    unsigned leaps, deaths, landings;
};

/* The client is in ring 3 for PAGE_RETURN_STUB, and otherwise a domain like the rest. */
bool troupe_start(struct troupe *troupe, enum role role, enum gate_page page);
void troupe_stop(struct troupe *troupe);

/* One of the gate's pages, or the syscall page: the server's for a stranger, else the jumper's. */
uintptr_t troupe_page(const struct troupe *troupe, enum gate_page page);

/* What the jumper's registers hold. */
enum outfit {
    OUTFIT_ALL_KEYS,   /* ready for a WRPKRU of 0 */
    OUTFIT_SERVER_KEY, /* or of the PKRU that the gate would load, on the way in */
    OUTFIT_CLIENT_KEY, /* and back */
    OUTFIT_BRANCHES,   /* its landing, so that any indirect jump comes back to it */
    OUTFIT_POINTERS,   /* its own memory, so that stray accesses succeed */
    OUTFIT_CANARY,     /* the kernel's canary */
    OUTFIT_COUNT,
};

struct leap *troupe_plan(const struct troupe *troupe, uintptr_t target, enum outfit outfit);

/* All that anybody could learn from a leap. */
struct observation {
    long result;
    char crash[CRASH_REASON_BYTES];
    struct landing landing;
    uint64_t scratch[SCRATCH_WORDS];
};

/*
 * Takes the planned leap, replaces the jumper if it died, and fails the case, giving NULL, if it
 * gained a key or harmed another.
 */
const struct observation *troupe_leap(struct troupe *troupe);

/* Ranges of the kernel's code, from the command line. */
extern char **kernel_ranges;

/* The distance between the bytes that the sweeps try, from the command line. */
extern unsigned stride;
extern bool is_thorough; /* every byte in every outfit */
