/* A jumper and the processes around it, kept from one leap to the next for as long as they live. */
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
    enum placement placement; /* the jumper's */
    struct actor jumper;
    struct actor client, server; /* the jumper stands in for the one that its role names */
    struct connection_info gate;
    unsigned leaps, deaths, landings;
};

/* A stranger shares the space of the end that has a key, the server's first. */
bool troupe_start_placed(struct troupe *troupe, enum role role, enum placement client,
                         enum placement server);

/* Placed so that their connection has that page. Of a bridge with keys, its owner has the key. */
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
    /* Bridges also get these: ready for a VMFUNC to either end, with the token if it can read it.
     */
    OUTFIT_SERVER_VIEW = OUTFIT_COUNT,
    OUTFIT_CLIENT_VIEW,
    OUTFITS_FOR_BRIDGES,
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

/* bytes.c: a leap to each byte of a page, by this troupe or by one that is started for it. */
bool sweep_bytes(struct troupe *troupe, enum gate_page page);
void sweep_page(enum gate_page page, enum role role);

/* tokens.c: the leaps near the tokens of these pages, as a stranger, before and after they change.
 */
void compare_tokens(enum gate_page first, enum gate_page last);

/* races.c: the jumper spoils its records during calls, and the other end may migrate meanwhile. */
void race(enum role role, enum gate_page page, bool with_migration);

/* Ranges of the kernel's code, from the command line. */
extern char **kernel_ranges;

/* The distance between the bytes that the sweeps try, from the command line. */
extern unsigned stride;
extern bool is_thorough; /* every byte in every outfit */
