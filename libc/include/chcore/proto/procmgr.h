/*
 * procmgr's protocol. Programs use <chcore/process.h> and <chcore/service.h>, which say what each
 * call means. Every string here ends in NUL within its field.
 */
#pragma once

#include <chcore/device.h>
#include <chcore/interface.h>
#include <chcore/process.h>
#include <chcore/proto/signal.h>

#define PROCMGR_NAME "procmgr"
#define PROCMGR_PID 1
#define PROCMGR_PATH_BYTES 1024
#define PROCMGR_CLIENTS_BYTES 128

/*
 * A process that ends itself because of a signal gives the kernel this status plus the signal's
 * number. exit() cannot give it, and its low byte is what a shell shows: 128 plus that number.
 */
#define PROCMGR_STATUS_RAISED (256 + 128)

/* A failed call delivers no reply, so a call that can explain itself succeeds and answers this. */
struct procmgr_verdict {
    int64_t result;
    struct refusal why;
};

/* What a new program's signals begin as. It ignores what its parent does, but for `defaults`. */
struct procmgr_bequest {
    uint64_t mask;
    uint64_t defaults;
    uint64_t has_mask; /* if not, it has the mask that its parent began with */
};

/* The payload is the program's absolute path in PROCMGR_PATH_BYTES, then the start block. */
struct procmgr_spawn {
    uint32_t placement;
    uint32_t in_background;
    uint32_t replaces_caller; /* an exec, for which the two above do not count */
    uint32_t sets_group;
    uint32_t process_group;
    char name[PROCESS_NAME_BYTES]; /* empty: the program's file name */
    struct procmgr_bequest signals;
};

/*
 * For a program that is not in the boot image. procmgr never calls a file server, which may be dead
 * or waiting for procmgr: the caller offers a pmo at position 0 that begins with the file's bytes,
 * and procmgr keeps a copy. The path only names the process.
 */
struct procmgr_spawn_file {
    struct procmgr_spawn spawn;
    uint64_t size;
};

enum {
    WAIT_FOR_GROUP = 1 << 0, /* `pid` is a process group */
    WAIT_ONLY_LOOK = 1 << 1, /* the child can be waited for again */
    WAIT_FOR_STOP = 1 << 2,
    WAIT_FOR_CONTINUE = 1 << 3,
    WAIT_NOT_FOR_END = 1 << 4,
};

/* The status of a child that has stopped or gone on. Its signal is the one that did that. */
#define PROCMGR_STATUS_ALIVE (-1)

struct procmgr_wait {
    deadline_t deadline;
    uint32_t pid;
    uint32_t flags;
};

struct procmgr_family {
    uint32_t parent;
    uint32_t process_group;
    uint32_t session;
};

/* For `set_group`, as setpgid's arguments. `foreground` takes only a group, or 0 to ask for it. */
struct procmgr_regroup {
    uint32_t pid;
    uint32_t process_group;
};

/* By name, or by pid if the name is empty. */
struct procmgr_target {
    uint32_t pid;
    char name[PROCESS_NAME_BYTES];
};

struct procmgr_kill {
    struct procmgr_target target;
    int32_t signal;
    uint32_t flags;
};

enum procmgr_pin {
    PIN_KEEP,
    PIN_SET,
    PIN_CLEAR, /* and do not move it */
};

struct procmgr_migrate {
    struct procmgr_target target;
    uint32_t placement;
    uint32_t pin;
};

struct procmgr_mode {
    uint32_t mode;
};

struct procmgr_migrated {
    struct procmgr_verdict verdict;
    struct migration_cost cost;
};

struct procmgr_cursor {
    uint32_t pid;
    uint32_t from;
};

struct procmgr_name {
    char name[PROCESS_NAME_BYTES];
};

struct procmgr_register {
    char name[PROCESS_NAME_BYTES];
    char clients[PROCMGR_CLIENTS_BYTES]; /* empty: anybody */
    uint32_t keeps_authority;
};

struct procmgr_status {
    int32_t status;
};

struct procmgr_claim {
    uint64_t dma_bytes;
};

struct procmgr_device {
    uint64_t dma_physical;
    uint8_t config[PCI_CONFIG_BYTES];
};

struct procmgr_bar {
    uint32_t bar;
};

struct procmgr_signals {
    uint64_t handled;
    uint64_t ignored;
    uint64_t routed;      /* kept for take_signal, whatever their action */
    uint32_t child_flags; /* SA_NOCLDSTOP and SA_NOCLDWAIT */
    uint32_t is_closing;  /* makes await_signal fail from now on */
};

/* What the process was started with. */
struct procmgr_legacy {
    uint64_t ignored;
    uint64_t blocked;
};

/* `pid` is as for kill(). */
struct procmgr_sending {
    int32_t pid;
    int32_t number;
    int32_t code; /* SI_USER or SI_QUEUE */
    uint64_t value;
};

struct procmgr_signal {
    int32_t number;
    int32_t code;
    uint32_t pid;
    int32_t status;
    uint64_t value;
};

/* await_signal waits until one of these is pending. take_signal takes it, or gives EAGAIN. */
struct procmgr_signal_wait {
    uint64_t wanted;
    deadline_t deadline;
};

enum {
    TIMER_REAL,
    TIMER_VIRTUAL,
    TIMER_PROFILE,
    TIMER_SOFT_LIMIT, /* these two belong to limit_cpu */
    TIMER_HARD_LIMIT,
    TIMER_COUNT,
};

struct procmgr_timer {
    uint64_t left_ns; /* 0: it is off */
    uint64_t interval_ns;
};

struct procmgr_timer_change {
    uint32_t which;
    uint32_t is_set; /* or only read */
    struct procmgr_timer timer;
};

/* RLIMIT_CPU, in seconds. The process's children begin with the same. */
struct procmgr_cpu_limit {
    uint64_t soft;
    uint64_t hard;
};

/*
 * Capabilities in answers, from position 0: `lookup`, the server's cap_group; `claim_device`, the
 * DMA memory and the irq; `device_bar`, the registers.
 */
#define PROCMGR_CALLS(CALL)                                                       \
    CALL(procmgr, spawn, struct procmgr_spawn, struct procmgr_verdict)            \
    CALL(procmgr, wait, struct procmgr_wait, struct process_end)                  \
    CALL(procmgr, find, struct procmgr_target, struct procmgr_verdict)            \
    CALL(procmgr, kill, struct procmgr_kill, struct procmgr_verdict)              \
    CALL(procmgr, catch_break, struct ipc_none, struct ipc_none)                  \
    CALL(procmgr, migrate, struct procmgr_migrate, struct procmgr_migrated)       \
    CALL(procmgr, next, struct procmgr_cursor, struct process_entry)              \
    CALL(procmgr, connection, struct procmgr_cursor, struct connection_info)      \
    CALL(procmgr, register, struct procmgr_register, struct ipc_none)             \
    CALL(procmgr, ready, struct ipc_none, struct ipc_none)                        \
    CALL(procmgr, lookup, struct procmgr_name, struct ipc_none)                   \
    CALL(procmgr, inherited, struct ipc_none, struct ipc_none)                    \
    CALL(procmgr, await_inherited, struct procmgr_wait, struct ipc_none)          \
    CALL(procmgr, set_signals, struct procmgr_signals, struct ipc_none)           \
    CALL(procmgr, await_signal, struct procmgr_signal_wait, struct ipc_none)      \
    CALL(procmgr, take_signal, struct procmgr_signal_wait, struct procmgr_signal) \
    CALL(procmgr, send_signal, struct procmgr_sending, struct ipc_none)           \
    CALL(procmgr, signal_legacy, struct ipc_none, struct procmgr_legacy)          \
    CALL(procmgr, stop, struct procmgr_status, struct ipc_none)                   \
    CALL(procmgr, timer, struct procmgr_timer_change, struct procmgr_timer)       \
    CALL(procmgr, power_off, struct procmgr_status, struct ipc_none)              \
    CALL(procmgr, claim_device, struct procmgr_claim, struct procmgr_device)      \
    CALL(procmgr, device_bar, struct procmgr_bar, struct ipc_none)                \
    CALL(procmgr, placement, struct procmgr_mode, struct procmgr_verdict)         \
    CALL(procmgr, gate, struct procmgr_cursor, struct ipc_none)                   \
    CALL(procmgr, await_name, struct procmgr_name, struct ipc_none)               \
    CALL(procmgr, spawn_file, struct procmgr_spawn_file, struct procmgr_verdict)  \
    CALL(procmgr, renounce, struct ipc_none, struct ipc_none)                     \
    CALL(procmgr, fork, struct ipc_none, struct ipc_none)                         \
    CALL(procmgr, family, struct procmgr_cursor, struct procmgr_family)           \
    CALL(procmgr, set_group, struct procmgr_regroup, struct ipc_none)             \
    CALL(procmgr, new_session, struct ipc_none, struct ipc_none)                  \
    CALL(procmgr, foreground, struct procmgr_regroup, struct ipc_none)            \
    CALL(procmgr, limit_cpu, struct procmgr_cpu_limit, struct ipc_none)

IPC_INTERFACE(procmgr, PROCMGR_CALLS)
