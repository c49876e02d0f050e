/*
 * Calls, migration and death, as the kernel and gates/templates.S carry them out.
 *
 * Three processes form a chain: connection c leads from process c to process c + 1. Thread t is born
 * in process t, has a CPU to itself, and makes one call. A third CPU migrates and kills processes at
 * any moment. One `d_step` is a stretch that no other CPU can see into; the steps of a gate, a stub
 * and the kernel's lock-free call path are separate. Processes keep honest records.
 *
 * Checked: each call is answered exactly once, and runs at most once; it fails only if its server
 * has died; no thread runs in a dead process or in replaced code; a live server is never left in
 * the middle of a call; a dead client's connection is freed, and not before it is unused; and no
 * deadlock. Each -DBUG_... takes one of the kernel's measures away.
 */
#ifndef EVENTS
#define EVENTS 3 /* migrations and kills in one run, from any initial placement */
#endif

#define PROCESSES 3
#define LAST (PROCESSES - 1)
#define THREADS 2
#define MANAGER THREADS
#define NOBODY 9

mtype = {
    WORKING, ANSWERED, BLOCKED, ENDED,                    /* in the process's own code */
    CALL_ENTRY, RETURN_ENTRY,                             /* at the start of an entry */
    CALL_STUB, RETURN_STUB,                               /* inside a stub */
    GATE_CALL, GATE_ENTER, GATE_RETURN, GATE_RESUME,      /* inside a gate */
    KERNEL_CALL, KERNEL_ENTER, KERNEL_RETURN, KERNEL_END, /* on the kernel's lock-free path */
    GATE_REPLY, KERNEL_REPLY,                             /* likewise, by a reply gate */
    SLOW_CALL, SLOW_RETURN                                /* saved, and asking for the lock */
};

typedef Thread {
    mtype place;
    byte process; /* where it really is */
    byte group; /* thread->group, which gates do not keep */
    bool quiet; /* its CPU is paused or idle */
    bool waiting[PROCESSES]; /* its record in each process */
    bool entered[PROCESSES];
    /* Only for the checks. */
    bool code_replaced;
    bool unanswered[PROCESSES];
    bool serving[PROCESSES];
    bool served[PROCESSES]
};

Thread thread[THREADS];
bool dead[PROCESSES];
bool has_key[PROCESSES];
bool is_gate[LAST];
bool has_reply_gate[LAST];
bool is_closed[LAST];
bool is_freed[LAST];
byte stopper = NOBODY;

hidden byte i, at, walker, edge, caller, failure;

#define T thread[t]
#define chain_caller(t, p) \
    ((p) > t && thread[t].entered[p] && !is_freed[(p) - 1] && thread[t].waiting[(p) - 1])
#define in_stub(t) (thread[t].place == CALL_STUB || thread[t].place == RETURN_STUB)
#define in_gate(t) \
    (thread[t].place == GATE_CALL || thread[t].place == GATE_ENTER || \
     thread[t].place == GATE_RETURN || thread[t].place == GATE_RESUME)
#define on_fast_path(t) \
    (thread[t].place == KERNEL_CALL || thread[t].place == KERNEL_ENTER || \
     thread[t].place == KERNEL_RETURN || thread[t].place == KERNEL_END || \
     thread[t].place == GATE_REPLY || thread[t].place == KERNEL_REPLY)
#define is_stopped(t, by) (t == by || thread[t].quiet)
#define world_is_stopped(by) (is_stopped(0, by) && is_stopped(1, by))

/* trap.c steps a thread out of a gate before its CPU pauses. The fast path has interrupts off. */
#ifdef BUG_PARK_IN_GATE
#define may_pause(t) (!on_fast_path(t))
#else
#define may_pause(t) (!on_fast_path(t) && !in_gate(t))
#endif

inline start_handler(who, where)
{
    assert(!dead[where] && !is_freed[where - 1]);
    assert(!thread[who].serving[where] && !thread[who].served[where]); /* run twice */
    thread[who].serving[where] = true;
    thread[who].process = where;
    thread[who].place = WORKING
}

inline answer(who, where, has_failed)
{
    assert(!dead[where]);
    assert(thread[who].unanswered[where]); /* returned twice */
    assert((has_failed -> dead[where + 1] : thread[who].served[where + 1])); /* a wrong answer */
    thread[who].unanswered[where] = false;
    thread[who].process = where;
    thread[who].place = ANSWERED
}

inline end_thread(who)
{
    for (at : 0 .. LAST) {
        assert(dead[at] || !thread[who].unanswered[at]); /* a lost call */
        assert(dead[at] || !thread[who].serving[at]);    /* a server left with its locks held */
        thread[who].waiting[at] = false;
        thread[who].entered[at] = false
    }
    thread[who].place = ENDED;
    thread[who].quiet = true
}

inline connection_sweep()
{
    for (edge : 0 .. LAST - 1) {
        is_freed[edge] = is_closed[edge] && !thread[0].entered[edge + 1] &&
                         !thread[1].entered[edge + 1] || is_freed[edge]
    }
}

/* Maps other frames at both entries of a connection. */
inline set_entries(c, to_gate)
{
    for (walker : 0 .. THREADS - 1) {
        if
        :: is_gate[c] != (to_gate) && (in_gate(walker) || in_stub(walker)) &&
           (thread[walker].process == c || thread[walker].process == c + 1) ->
            thread[walker].code_replaced = true
        :: else
        fi
    }
    is_gate[c] = to_gate
}

inline placement_move(p, to_kernel)
{
    has_key[p] = to_kernel;
    for (edge : 0 .. LAST - 1) {
        set_entries(edge, has_key[edge] && has_key[edge + 1] && !is_closed[edge]);
        has_reply_gate[edge] = !has_key[edge] && has_key[edge + 1] && !is_closed[edge]
    }
}

/* unwind.c: descend to the first live caller. With honest records, none means that the home is dead. */
inline unwind_calls(n, from, has_failed)
{
    at = from;
    failure = has_failed;
    do
    :: caller = (chain_caller(n, at) -> at - 1 : NOBODY);
       thread[n].entered[at] = false;
       thread[n].waiting[at] = false;
       if
       :: caller == NOBODY || !dead[caller] -> break
       :: else -> at = caller; failure = true
       fi
    od;
    if
    :: caller != NOBODY ->
        thread[n].waiting[caller] = false;
        thread[n].group = caller;
        thread[n].code_replaced = false;
        answer(n, caller, failure)
    :: else ->
        assert(dead[n]);
        end_thread(n)
    fi;
    connection_sweep()
}

/* Leaves the verdict in `failure`. */
inline chain_is_abandoned(n)
{
    failure = false;
    for (at : n + 1 .. thread[n].group) {
        failure = failure || !chain_caller(n, at) || is_closed[at - 1]
    }
}

inline cap_group_kill(p)
{
    placement_move(p, false);
    dead[p] = true;
    for (i : 0 .. THREADS - 1) {
        if
        :: thread[i].place != ENDED && thread[i].group == p -> unwind_calls(i, p, true)
        :: else
        fi
    }
    if
    :: p != LAST ->
        is_closed[p] = true;
#ifndef BUG_REPLY_WHEN_CLOSED
        has_reply_gate[p] = false;
#endif
        connection_sweep()
    :: else
    fi;
    for (i : 0 .. THREADS - 1) {
#ifndef BUG_NO_CANCEL
        if
        :: thread[i].place == BLOCKED ->
            chain_is_abandoned(i);
            thread[i].place = (failure -> ANSWERED : BLOCKED)
        :: else
        fi;
#endif
        /* release_idle_records: one that says "waiting" is still a link in a chain. */
#ifdef BUG_FREE_ALL_RECORDS
        thread[i].waiting[p] = false;
#endif
        thread[i].entered[p] = thread[i].entered[p] && thread[i].waiting[p]
    }
}

/* trap_in_process */
inline take_interrupt(t)
{
#ifndef BUG_STALE_GROUP
    T.group = T.process;
#endif
#ifndef BUG_NO_STUB_REWIND
    T.place = (T.place == CALL_STUB -> CALL_ENTRY : (T.place == RETURN_STUB -> RETURN_ENTRY : T.place));
#endif
    T.quiet = true
}

#define RUNS(where) (!T.quiet && T.place == where)

proctype cpu(byte t)
{
end:
    do
    /* world.c */
    :: d_step { !T.quiet && stopper != NOBODY && may_pause(t) -> take_interrupt(t) }
    :: d_step { T.quiet && stopper == NOBODY && T.place != BLOCKED && T.place != ENDED ->
                T.quiet = false;
                assert(!dead[T.process]);
                assert(!T.code_replaced) }

    /* A program calls onwards, or as a handler it may also wait for ever or just answer. */
    :: d_step { RUNS(WORKING) && T.process != LAST -> T.unanswered[T.process] = true; T.place = CALL_ENTRY }
    :: d_step { RUNS(WORKING) && T.process != t -> T.place = ANSWERED }
    :: d_step { RUNS(WORKING) && T.process != t && stopper == NOBODY ->
                T.group = T.process;
                chain_is_abandoned(t);
                T.place = (failure -> ANSWERED : BLOCKED);
                T.quiet = !failure }
    :: d_step { RUNS(ANSWERED) && T.process != t ->
                T.serving[T.process] = false; T.served[T.process] = true; T.place = RETURN_ENTRY }
    :: d_step { RUNS(ANSWERED) && T.process == t && stopper == NOBODY -> end_thread(t) }

    /* Either half of a call goes by whatever is mapped at its entry now. */
    :: d_step { RUNS(CALL_ENTRY) -> T.place = (is_gate[T.process] -> GATE_CALL : CALL_STUB) }
    :: d_step { RUNS(RETURN_ENTRY) -> T.place = (is_gate[T.process - 1] -> GATE_RETURN : RETURN_STUB) }

    /* templates.S */
    :: d_step { RUNS(GATE_CALL) -> T.waiting[T.process] = true; T.process++; T.place = GATE_ENTER }
    :: d_step { RUNS(GATE_ENTER) ->
                assert(has_key[T.process] && !T.entered[T.process]);
                T.entered[T.process] = true;
                start_handler(t, T.process) }
    :: d_step { RUNS(GATE_RETURN) -> T.entered[T.process] = false; T.process--; T.place = GATE_RESUME }
    :: d_step { RUNS(GATE_RESUME) ->
                assert(has_key[T.process] && T.waiting[T.process]);
                T.waiting[T.process] = false;
                answer(t, T.process, false) }
    :: d_step { RUNS(CALL_STUB) -> T.group = T.process; T.place = KERNEL_CALL }
    :: d_step { RUNS(RETURN_STUB) ->
                T.group = T.process;
                T.place = (has_reply_gate[T.process - 1] -> GATE_REPLY : KERNEL_RETURN) }
    :: d_step { RUNS(GATE_REPLY) -> T.entered[T.process] = false; T.place = KERNEL_REPLY }

    /* call.h: check, and only then change the records, with no lock. */
    :: d_step { RUNS(KERNEL_CALL) -> T.place = (dead[T.process + 1] -> SLOW_CALL : KERNEL_ENTER) }
    :: d_step { RUNS(KERNEL_ENTER) ->
                T.waiting[T.process] = true;
                T.group++;
                T.entered[T.group] = true;
                start_handler(t, T.group) }
    :: d_step { RUNS(KERNEL_RETURN) ->
                T.place = (chain_caller(t, T.process) && !is_closed[T.process - 1] -> KERNEL_END : SLOW_RETURN) }
    :: d_step { RUNS(KERNEL_END) ->
                T.entered[T.process] = false;
                T.group--;
                T.waiting[T.group] = false;
                answer(t, T.group, false) }
    :: d_step { RUNS(KERNEL_REPLY) ->
                T.group--;
                assert(T.waiting[T.group]);
                T.waiting[T.group] = false;
                answer(t, T.group, false) }

    /* call.c */
    :: d_step { RUNS(SLOW_CALL) && stopper == NOBODY -> answer(t, T.process, true) }
    :: d_step { RUNS(SLOW_RETURN) && stopper == NOBODY -> stopper = t }
       d_step { world_is_stopped(t) -> unwind_calls(t, T.group, false); stopper = NOBODY }
    od
}

init
{
    byte events, victim;

    atomic {
        for (victim : 0 .. LAST) {
            if
            :: placement_move(victim, true)
            :: skip
            fi
        }
        for (victim : 0 .. THREADS - 1) {
            thread[victim].place = WORKING;
            thread[victim].process = victim;
            thread[victim].group = victim;
            run cpu(victim)
        }
        victim = 0
    }
    do
    :: d_step { events < EVENTS && stopper == NOBODY -> events++; stopper = MANAGER }
       atomic {
           world_is_stopped(MANAGER);
           select (victim : 0 .. LAST);
           if
           :: d_step { !dead[victim] -> placement_move(victim, !has_key[victim]); skip }
           :: d_step { !dead[victim] -> cap_group_kill(victim); skip }
           :: dead[victim]
           fi;
           victim = 0;
           stopper = NOBODY
       }
    :: break
    od;

    /* When nothing can move any more, only a wait on behalf of live callers may be left. */
    timeout;
    d_step {
        assert(stopper == NOBODY);
        for (i : 0 .. THREADS - 1) {
            assert(thread[i].place == ENDED || thread[i].place == BLOCKED);
            for (at : i .. thread[i].process) {
                assert(thread[i].place == ENDED || !dead[at]) /* a deadlock */
            }
        }
        for (edge : 0 .. LAST - 1) {
            assert(is_freed[edge] == dead[edge])
        }
        skip
    }
}
