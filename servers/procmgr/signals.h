/*
 * Signals between processes. procmgr takes a signal's action itself, unless the process has asked
 * for it: libc/handler/listener.c is the other end. Everything here needs `table_lock`.
 */
#pragma once

#include <chcore/proto/procmgr.h>

struct process;

/* In each process's record. */
struct process_signals {
    struct procmgr_signals wishes;
    uint64_t first_mask; /* what it began with, and still has if it has no way to change it */
    uint64_t pending;
    struct signal_queue *queue; /* what is known of those, or NULL */
    bool is_stopped;
    int32_t news; /* the signal that has stopped it, or SIGCONT, until its parent has been told */
};

/* Whether the process handles or ignores it. */
bool signal_is_taken(const struct process *process, int number);

/* Ends the process as by that signal. The caller must then call reaper_collect. */
void signal_end(struct process *process, int number, const struct process *sender);

/* May do that too. `sender` may be NULL. EAGAIN: too many signals are queued for the process. */
long signal_send(struct process *process, struct procmgr_signal signal,
                 const struct process *sender);

/* For a new program: it ignores what its parent does, and has the mask that the order gives. */
void signals_bequeath(struct process *child, const struct process *parent,
                      const struct procmgr_bequest *bequest);

/* Likewise after an exec. What was pending stays so if it is blocked, and else takes effect. */
void signals_replace(struct process *process, const struct procmgr_bequest *bequest);

/* Tells the parent, and detaches the process if that wants no ended children kept. */
void signals_process_ended(struct process *process);
