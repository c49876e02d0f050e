/*
 * Starting, watching, moving and ending processes, through procmgr. posix_spawn, waitpid and kill
 * are built on this.
 *
 * Every call gives 0 or more, or a negated error. One that takes `why` also says there what went
 * wrong, in words fit for a message; `why` may be NULL. A `target` is a pid in decimal, a server's
 * name, or the name of exactly one live process; NULL is the caller.
 *
 * Whatever the shell starts is an *admin*, and may manage any process, until it becomes a server.
 * A program started by /etc/system.conf is one only if it is marked `admin` there. Any other
 * process may kill only itself and its descendants, and can place nothing (EPERM).
 */
#pragma once

#include <chcore/syscall.h>

#define REFUSAL_BYTES 240

struct refusal {
    char text[REFUSAL_BYTES];
};

/* The child's descriptor `child` is a copy of the caller's `parent`, or is closed if that is -1. */
struct spawn_fd {
    int child;
    int parent;
};

struct spawn_options {
    const char *program; /* a path on any volume; without a slash, a name to search for */
    char *const *argv;   /* NULL: only the program's name */
    char *const *envp;   /* NULL: the caller's environment */
    const char *name;    /* what ps shows; NULL: the program's file name */
    enum placement placement;
    const struct spawn_fd *fds; /* changes to what it inherits: all without FD_CLOEXEC */
    size_t fd_count;
    const char *search;          /* directories with colons between them, as in PATH; NULL: /bin */
    bool in_background;          /* it may not read the console, even if the caller may */
    const uint64_t *signal_mask; /* a sigset_t; NULL: the calling thread's */
    uint64_t default_signals;    /* those that it does not ignore, even if the caller does */
    const uint32_t
        *process_group; /* NULL: the usual one; else as for setpgid, where 0 is a new one */
};

/* Gives the pid. A placement that is refused is an error, and nothing runs. */
long process_spawn(const struct spawn_options *options, struct refusal *why);

struct process_end {
    int32_t status;                 /* 0 to 255; 128 plus `signal` if that is set */
    int32_t signal;                 /* 0 unless a signal ended it, or it crashed */
    char crash[CRASH_REASON_BYTES]; /* empty unless it crashed */
    uint64_t cpu_ns;                /* with that of the children that it waited for */
};

#define PROCESS_ANY_CHILD 0

/* Waits for a child to end, forgets it and gives its pid. ECHILD, ETIMEDOUT. `end` may be NULL. */
long process_wait(uint32_t pid, deadline_t deadline, struct process_end *end);

/* Gives the pid of a live process, or ESRCH; EINVAL if several have that name. */
long process_find(const char *target, struct refusal *why);

enum {
    KILL_DESCENDANTS = 1 << 0,
    KILL_FOR_BREAK = 1 << 1,     /* EBUSY, and nobody ends, if one called process_catch_break */
    KILL_NO_RESTART = 1 << 2,    /* a program from /etc/system.conf stays dead */
    KILL_AWAIT_RESTART = 1 << 3, /* return when its successor is ready, or after 10 seconds */
    KILL_CATCHABLE = 1 << 4,     /* as kill(); but the ancestors of one that takes it are spared */
};

/* Says that this process deals with Ctrl-C itself, so that the shell does not end it. It counts
 * only while the process may read the console. */
long process_catch_break(void);

/* Ends a process with status 128 plus `signal`, and returns when it is gone. Signal 0 only checks.
 */
long process_kill(const char *target, int signal, uint32_t flags, struct refusal *why);
long process_kill_pid(uint32_t pid, int signal, uint32_t flags, struct refusal *why);

/*
 * Gives 1 if it moved and 0 if it was there already. `cost` may be NULL. With PLACEMENT_SHARED it
 * joins those that it has had most calls with; PLACEMENT_IN_SPACE names the space instead.
 */
long process_migrate(const char *target, enum placement placement, struct migration_cost *cost,
                     struct refusal *why);
long process_migrate_pid(uint32_t pid, enum placement placement, struct migration_cost *cost,
                         struct refusal *why);

/* process_migrate, after which `placement auto` leaves it alone, until process_unpin. */
long process_pin(const char *target, enum placement placement, struct migration_cost *cost,
                 struct refusal *why);
long process_unpin(const char *target, struct refusal *why);

enum placement_mode {
    PLACEMENT_MANUAL,
    PLACEMENT_AUTO, /* procmgr keeps the most called servers in the kernel, and others that talk in
                       one space */
    PLACEMENT_MODE_UNCHANGED,
};

/* Gives the mode that is now in force. */
long placement_set_mode(enum placement_mode mode, struct refusal *why);

struct process_entry {
    struct process_info info;
    uint32_t parent; /* pid; procmgr's for an orphan, 0 for procmgr itself */
    uint32_t restarts;
    uint32_t migrations;
    bool pinned;
    bool admin;
    char service[PROCESS_NAME_BYTES]; /* the name it has registered, or empty */
};

/* Describes one live process. */
long process_describe(uint32_t pid, struct process_entry *entry);

/* Describes the live process with the lowest pid above `after` and gives that pid, or ESRCH. */
long process_next(uint32_t after, struct process_entry *entry);

/* Describes the first connection that `pid` made, at or after `from`; gives its number or ENOENT.
 */
long process_connection(uint32_t pid, uint32_t from, struct connection_info *info);

/* That connection's gate, with 0 for its tokens; ENOENT if the kernel carries it. */
long process_gate(uint32_t pid, uint32_t connection, struct gate_pages *pages);

/*
 * Stops being an admin, with all descendants, as registering a server does. It is for a program
 * that serves in some other way, such as over the network. The option `admin` in system.conf
 * outranks it.
 */
long process_renounce(void);

/* Returns only if it is refused. */
long system_power_off(int status);

/* "user", "shared" or "kernel", and back; placement_parse gives EINVAL for any other word. */
const char *placement_name(enum placement placement);
int placement_parse(const char *word);

/* Whether this machine can place any process so. */
bool placement_is_offered(enum placement placement);

/* "kernel", "gate" or "vmfunc". */
const char *carrier_name(enum carrier carrier);

/* What one tick is on this machine: "cycles", "instructions" or "emulated-ticks". */
const char *clock_unit_name(void);
