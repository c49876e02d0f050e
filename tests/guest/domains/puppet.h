/* A server that does as it is told, and what the cases need to start and watch one. */
#pragma once

#include <cases.h>
#include <chcore/process.h>
#include <chcore/service.h>

#define SECRET 0x5ec2e7

enum order {
    DO_MIX,            /* gives mix() of the three words */
    DO_RING,           /* gives the ring that it runs in */
    DO_BADGE,          /* gives the caller's badge */
    DO_SECRET_ADDRESS, /* of a word that holds SECRET */
    DO_READ,
    DO_WRITE,
    DO_CALL,    /* the address in w1, with w2 as its first argument */
    DO_JUMP_AS, /* to the address in w1, with eax = w2, ready for a WRPKRU */
    DO_CRASH,
    DO_INCREMENT_BYTES, /* the first w1 of the message */
    DO_CONNECT,         /* to the puppet with pid w1; gives its entry's address */
    DO_FORWARD,         /* passes the remaining words on to that one */
    DO_BLOCK,           /* until DO_RELEASE; gives 1 plus its ring then, or the wait's error */
    DO_SPIN,            /* likewise, without waiting */
    DO_RELEASE,
    DO_COUNT,       /* gives how many times it has been asked this */
    DO_STAT,        /* gives stats[w1] */
    DO_MAP_OFFERED, /* the pmo at position 0, with flags w1; gives the address */
    DO_OFFER_BELL,  /* a notification, which it may only ring */
    DO_HEAR_BELL,
    DO_RETURN_EARLY, /* through ipc_return */
    DO_MAKE_A_MESS,  /* of flags, control words and the x87 stack */
    DO_FLOAT,        /* gives a sum that needs all of those in order */
    DO_FILL_HEAP,    /* w1 bytes */
    DO_CHECK_HEAP,
    DO_SET_RECORD, /* this thread's: waiting = w1, entered = w2; then crashes if w3 */
    DO_EXIT_THREAD,
    DO_FIND_RESIDUE,  /* gives residue_found() */
    DO_LEAVE_RESIDUE, /* in the way w1; then crashes if w2 */
};

enum stat {
    STAT_INSIDE,    /* threads now in DO_BLOCK or DO_SPIN */
    STAT_CANCELLED, /* waits that ended with ECANCELED */
    STAT_CLOSED,    /* badges reported gone */
    STAT_INSIDE_WHEN_CLOSED,
    STAT_ANSWERS, /* that DO_FORWARD has had */
    STAT_COUNT,
};

static inline long mix(uint64_t a, uint64_t b, uint64_t c)
{
    return (long)((a * 3 + b * 5 + c * 7) >> 1);
}

int puppet_main(void);

struct puppet {
    uint32_t pid;
    ipc_struct_t connection;
    struct process_end end; /* set by puppet_died */
};

struct puppet puppet_start(enum placement placement);
void puppet_stop(struct puppet *puppet);
long tell(const struct puppet *puppet, enum order order, uint64_t a, uint64_t b, uint64_t c);
void puppet_name(char name[PROCESS_NAME_BYTES], uint32_t pid);

/* Whether it has ended with `reason` in its crash report. Reaps it. */
bool puppet_died(struct puppet *puppet, const char *reason);
/* What must carry the calls between processes that are placed so, two `shared` in one space. */
enum carrier carrier_for(enum placement client, enum placement server);

bool puppet_is_well(const struct puppet *puppet);
struct process_info puppet_info(const struct puppet *puppet);

/* The connection that `client` made to `server`. */
struct connection_info connection_between(uint32_t client, const struct puppet *server);

/* Where the part of its server's entry that depends on the carrier begins. */
size_t server_tail(const struct connection_info *info);

/* Waits, for a generous time, until the statistic has this value. */
bool stat_becomes(const struct puppet *puppet, enum stat which, long value);

void place(uint32_t pid, enum placement placement);
void place_self(enum placement placement);

/* A call made on a thread of its own. */
struct errand {
    const struct puppet *puppet;
    enum order order;
    uint64_t a, b;
    long result;
    cap_t thread;
};

void errand_start(struct errand *errand);
long errand_finish(struct errand *errand);

#define for_each_placement(p) for (enum placement p = PLACEMENT_USER; (p) < PLACEMENT_COUNT; (p)++)
