/*
 * Accounts: who holds the machine's memory and the entries of its tables, and who may have more.
 *
 * Every process has an account, below its parent's. A request is granted only if enough is left
 * afterwards, and an account must leave more the lower its rank is and the more that it and its job
 * hold already. So a shortage reaches the greediest first. docs/memory.md gives the figures.
 */
#pragma once

#include <lib/list.h>
#include <lib/object.h>

#define HEAP_CLASSES 5

/* The first three count pages of the one memory. */
enum resource {
    RESOURCE_FRAMES,   /* taken as they are needed: stacks, buffers, their tables, kernel objects */
    RESOURCE_PROMISED, /* to mappings and pmos, with their page tables, touched or not */
    RESOURCE_SERVED,   /* set aside for what servers may spend on the account's behalf */
    RESOURCE_PROCESSES,
    RESOURCE_THREADS,
    RESOURCE_ENTRIES, /* of one server's table, and only while a request for one is judged */
    RESOURCE_COUNT,
};

struct account {
    struct object object;   /* held by its process, its frames and the accounts below it */
    struct account *parent; /* a job's is its rank's account, and a rank's the machine's */
    enum rank rank;
    unsigned depth;              /* 1 for a whole job, and 0 above that */
    size_t own[RESOURCE_COUNT];  /* charged to this account itself */
    size_t used[RESOURCE_COUNT]; /* and together with those below it */
    uint32_t refuse_in;          /* for tests: which request for memory, here or below, must fail */
    bool was_tested;             /* such a request was its own */
    struct list slabs[HEAP_CLASSES];
};

extern struct account rank_accounts[RANK_COUNT];
#define KERNEL_ACCOUNT (&rank_accounts[RANK_MANAGER])

/* Pages, for RESOURCE_FRAMES, which grow at boot; and the size of each table. */
extern size_t capacities[RESOURCE_COUNT];

bool account_allows(struct account *account, enum resource resource, size_t amount);

/* Asks nothing, so a positive amount must have been allowed. A negative one gives back. */
void account_add(struct account *account, enum resource resource, long amount);

/* The bytes that one more private mapping could have. */
size_t account_available(const struct account *account);

/* When a process dies. If it is a configured server, large jobs leave its memory for a while. */
void account_await_successor(const struct account *account);

/* Which of two accounts must give way when one of them has to pay for a frame. */
bool account_is_greedier(const struct account *account, const struct account *other);
