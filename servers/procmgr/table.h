/*
 * The table of processes. Handlers run on their callers' threads, so all of it is guarded by one
 * lock, which every function here needs. A record may be gone after any wait: find it again.
 */
#pragma once

#include <chcore/clock.h>
#include <chcore/lock.h>
#include <chcore/proto/procmgr.h>

#include "../rewriter/protocol.h"
#include "jobs.h"
#include "program.h"
#include "ranking.h"
#include "signals.h"
#include "timers.h"

/* Live processes, and ended ones that their parents have not waited for. */
#define TABLE_RECORDS 1024

/* What another process has done to it. */
enum fate {
    FATE_OWN,
    FATE_KILLED,
    FATE_STOPPED, /* killed, and not to be restarted */
};

struct process {
    uint32_t pid; /* 0: the record is free */
    uint32_t parent;
    cap_t group;       /* closed once it has ended */
    cap_t predecessor; /* what it was before an exec, until that has ended; or 0 */
    uint32_t process_group;
    uint32_t session;
    bool is_copy; /* a fork made it, and it has not called exec since */
    bool ended;
    bool detached; /* nobody will wait for it */
    bool admin;    /* authority.h says what these two allow, and changes them */
    bool has_console;
    bool ready;         /* has said so, or has registered */
    bool catches_break; /* deals with Ctrl-C itself */
    bool has_inherited; /* has taken its descriptors from their servers */
    struct process_signals signals;
    struct timer timers[TIMER_COUNT];
    bool pinned; /* `placement auto` leaves it where it is */
    /* Whether its code may not run in a placement, or not with its authority. */
    bool unclean[PLACEMENT_COUNT];
    bool is_rewritten; /* with a key, it runs the rewriter's code */
    enum placement placement;
    uint32_t space;           /* as in struct process_info */
    deadline_t regroups_from; /* until then, `placement auto` gives it no other space */
    enum fate fate;
    uint32_t migrations;
    struct standing standing;
    struct job job;
    deadline_t started;
    char name[PROCESS_NAME_BYTES];
    char service[PROCESS_NAME_BYTES];    /* the name it has registered */
    char clients[PROCMGR_CLIENTS_BYTES]; /* who may connect to it; empty for anybody */
    struct unit *unit;                   /* the line of system.conf that it fills, if any */
    struct program program;              /* freed once it has ended */
    struct obstacle obstacle;
    struct process_end end;
};

extern struct lock table_lock;

/* Waits for table_changed, with the lock released. Results as for event_wait. */
int table_wait(deadline_t deadline);
int table_wait_interruptibly(deadline_t deadline);
void table_changed(void);

/* A zeroed record, or NULL if the table is full. */
struct process *table_add(uint32_t pid);
void table_remove(struct process *process);

/* Visits each record; the visited one may be removed. */
struct process *table_after(struct process *previous);
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `p` is declared here */
#define for_each_process(p) for (struct process *p = table_after(NULL); p; p = table_after(p))

/* Also one that has ended and not been waited for. */
struct process *table_find(uint32_t pid);

/* These three give a live process, or NULL. */
struct process *table_find_live(uint32_t pid);
struct process *table_caller(badge_t badge);
struct process *table_server(const char *name);

bool table_caller_is_admin(badge_t badge);
/* Whether `process` is `ancestor` or descends from it. */
bool table_is_within(const struct process *process, const struct process *ancestor);

/* The live process that a client means, or NULL with the verdict filled in. */
struct process *table_resolve(const struct procmgr_target *target, struct procmgr_verdict *verdict);

/* Whether a field of a request holds a whole string. */
#define IS_TERMINATED(field) (__builtin_memchr(field, '\0', sizeof(field)) != NULL)
