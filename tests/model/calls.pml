/*
 * Calls, migration and death, as the kernel and gates/templates.S carry them out.
 *
 * Three processes form a chain: connection c leads from process c to process c + 1. Thread t is born
 * in process t, has a CPU to itself, and makes one call. A third CPU migrates and kills processes at
 * any moment. One `d_step` is a stretch that no other CPU can see into; the steps of a gate, a stub
 * and the kernel's lock-free call path are separate. Processes keep honest records.
 *
 * A process is placed user, kernel or shared, on a machine with or without VMFUNC. A bridge takes
 * the same steps as a gate. A change waits only for the CPUs that sched/pause.c calls affected, and
 * the others go on running; pause.pml has the protocol by which it waits.
 *
 * Checked: each call is answered exactly once, and runs at most once; it fails only if its server
 * has died; no thread runs in a dead process or in replaced code; a live server is never left in
 * the middle of a call; a dead client's connection is freed, and not before it is unused; and no
 * deadlock. Each -DBUG_... takes one of the kernel's measures away.
 */
#ifndef EVENTS
#define EVENTS 1 /* migrations and kills in one run, from any initial placement */
#endif

#define PROCESSES 3
#define LAST (PROCESSES - 1)
#define THREADS 2
#define MANAGER THREADS
#define NOBODY 9
#define USER 0
#define KERNEL 1
#define SHARED 2

mtype = {
    WORKING, ANSWERED, BLOCKED, ENDED,                    /* in the process's own code */
    CALL_ENTRY, RETURN_ENTRY,                             /* at the start of an entry */
    CALL_STUB, RETURN_STUB,                               /* inside a stub */
    GATE_CALL, GATE_ENTER, GATE_RETURN, GATE_RESUME,      /* inside a gate */
    KERNEL_CALL, KERNEL_ENTER, KERNEL_RETURN, KERNEL_END, /* on the kernel's lock-free path */
    SLOW_CALL, SLOW_RETURN                                /* saved, and asking for the lock */
};

typedef Thread {
    mtype place;
    byte process; /* where it really is */
    byte group; /* thread->group, which gates do not keep */
    bool quiet; /* its CPU is paused or idle */
    bool waiting[PROCESSES]; /* its record in each process */
    bool entered[PROCESSES];
    bool has_record[PROCESSES];
    /* Only for the checks. */
    bool unanswered[PROCESSES];
    bool serving[PROCESSES];
    bool served[PROCESSES]
};

Thread thread[THREADS];
bool dead[PROCESSES];
bool has_vmfunc;
byte placement[PROCESSES];
bool is_gate[LAST]; /* or a bridge */
bool is_closed[LAST];
bool is_freed[LAST];
byte stopper = NOBODY;
byte paused; /* a bit for each space */

hidden byte i, at, walker, edge, caller, failure, code_replaced, moved_while_running;

#define T thread[t]
#define chain_caller(t, p) \
    ((p) > t && thread[t].entered[p] && !is_freed[(p) - 1] && thread[t].waiting[(p) - 1])
#define is_at(t, one, other) (thread[t].place == one || thread[t].place == other)
/* Whether it is in the part of connection c's code that depends on the carrier. */
#define runs_code_of(t, c) \
    (thread[t].process == c && (is_at(t, CALL_STUB, GATE_CALL) || thread[t].place == GATE_RESUME) || \
     thread[t].process == c + 1 && (is_at(t, RETURN_STUB, GATE_RETURN) || thread[t].place == GATE_ENTER))
#define in_gate(t) \
    (thread[t].place == GATE_CALL || thread[t].place == GATE_ENTER || \
     thread[t].place == GATE_RETURN || thread[t].place == GATE_RESUME)
#define is_passing(t) is_at(t, KERNEL_ENTER, KERNEL_END)
#define on_fast_path(t) (is_passing(t) || is_at(t, KERNEL_CALL, KERNEL_RETURN))

/* carrier_between, for two placements. */
#define is_gate_between(one, other) \
    (one != USER && one == other || has_vmfunc && one != KERNEL && other != KERNEL)
#define space_of(p) (1 << (placement[p] == USER -> p : PROCESSES + placement[p]))
#define has_view(p) (has_vmfunc && placement[p] != KERNEL && !dead[p])

#ifdef BUG_IGNORE_BRIDGES
#define may_bridge_to(t, p) false
#else
#define may_bridge_to(t, p) \
    (has_view(thread[t].group) && has_view(p) && thread[t].has_record[p] && paused & space_of(p))
#endif
#define is_affected(t) \
    (is_passing(t) || paused & space_of(thread[t].group) || \
     may_bridge_to(t, 0) || may_bridge_to(t, 1) || may_bridge_to(t, 2))
#define pause_is_complete \
    ((thread[0].quiet || !is_affected(0)) && (thread[1].quiet || !is_affected(1)))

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

/* carrier_refresh, which rewrites both entries in place unless they are stubs and stay so. */
inline carrier_refresh(c)
{
    failure = !is_closed[c] && is_gate_between(placement[c], placement[c + 1]) &&
              !dead[c] && !dead[c + 1];
    for (walker : 0 .. THREADS - 1) {
        code_replaced = (is_gate[c] || failure) && runs_code_of(walker, c);
        assert(!code_replaced)
    }
    is_gate[c] = failure
}

/* pause_affected in place/move.c. A death also closes the connection to the next process. */
inline choose_spaces(p, to, dies)
{
    paused = space_of(p);
#ifndef BUG_PEERS_NOT_PAUSED
    if
    :: p != 0 && (is_gate[p - 1] || !dies && is_gate_between(placement[p - 1], to)) ->
        paused = paused | space_of(p - 1)
    :: else
    fi;
    if
    :: p != LAST && (is_gate[p] || dies || is_gate_between(to, placement[p + 1])) ->
        paused = paused | space_of(p + 1)
    :: else
    fi
#endif
}

inline place_move(p, to)
{
    for (walker : 0 .. THREADS - 1) {
        moved_while_running = !thread[walker].quiet && thread[walker].process == p;
        assert(!moved_while_running)
    }
    placement[p] = to;
    for (edge : (p > 0 -> p - 1 : 0) .. (p < LAST -> p : LAST - 1)) {
        carrier_refresh(edge)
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
    dead[p] = true;
    place_move(p, USER);
    for (i : 0 .. THREADS - 1) {
        if
        :: thread[i].place != ENDED && thread[i].group == p -> unwind_calls(i, p, true)
        :: else
        fi
    }
    if
    :: p != LAST ->
        is_closed[p] = true;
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
        /* area_sweep_remains: one that says "waiting" is still a link in a chain. */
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

#ifdef BUG_RETURN_WHEN_CLOSED
#define is_open(c) true
#else
#define is_open(c) (!is_closed[c])
#endif

#define RUNS(where) (!T.quiet && T.place == where)

proctype cpu(byte t)
{
end:
    do
    /* sched/pause.c */
    :: d_step { !T.quiet && stopper != NOBODY && may_pause(t) -> take_interrupt(t) }
    :: d_step { T.quiet && stopper == NOBODY && T.place != BLOCKED && T.place != ENDED ->
                T.quiet = false;
                assert(!dead[T.process]) }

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
                assert(!T.entered[T.process]);
                T.group = (T.has_record[T.process] -> T.group : T.process); /* a page fault */
                T.has_record[T.process] = true;
                T.entered[T.process] = true;
                start_handler(t, T.process) }
    :: d_step { RUNS(GATE_RETURN) -> T.entered[T.process] = false; T.process--; T.place = GATE_RESUME }
    :: d_step { RUNS(GATE_RESUME) ->
                assert(T.waiting[T.process]);
                T.waiting[T.process] = false;
                answer(t, T.process, false) }
    :: d_step { RUNS(CALL_STUB) -> T.group = T.process; T.place = KERNEL_CALL }
    :: d_step { RUNS(RETURN_STUB) -> T.group = T.process; T.place = KERNEL_RETURN }

    /* call.h: check, and only then change the records, with no lock. */
    :: d_step { RUNS(KERNEL_CALL) ->
                T.place = (stopper != NOBODY || dead[T.process + 1] || !T.has_record[T.process + 1] ->
                           SLOW_CALL : KERNEL_ENTER) }
    :: d_step { RUNS(KERNEL_ENTER) ->
                T.waiting[T.process] = true;
                T.group++;
                T.entered[T.group] = true;
                start_handler(t, T.group) }
    :: d_step { RUNS(KERNEL_RETURN) ->
                T.place = (stopper == NOBODY && is_open(T.process - 1) && T.waiting[T.process - 1] ->
                           KERNEL_END : SLOW_RETURN) }
    :: d_step { RUNS(KERNEL_END) ->
                T.entered[T.process] = false;
                T.group--;
                T.waiting[T.group] = false;
                answer(t, T.group, false) }

    /* cross_slowly */
    :: d_step { RUNS(SLOW_CALL) && stopper == NOBODY && dead[T.process + 1] -> answer(t, T.process, true) }
    :: d_step { RUNS(SLOW_CALL) && stopper == NOBODY && !dead[T.process + 1] ->
                T.has_record[T.process + 1] = true; T.place = KERNEL_ENTER }
    :: d_step { RUNS(SLOW_RETURN) && stopper == NOBODY -> unwind_calls(t, T.group, false); skip }
    od
}

init
{
    byte events, victim, to;
    bool has_called_before;

    atomic {
        select (to : 0 .. 3);
        has_vmfunc = to & 1;
        has_called_before = to >> 1;
        for (victim : 0 .. LAST) {
            select (to : USER .. SHARED);
            placement[victim] = to;
            thread[0].has_record[victim] = has_called_before || victim == 0;
            thread[1].has_record[victim] = has_called_before && victim > 1 || victim == 1
        }
        for (victim : 0 .. THREADS - 1) {
            is_gate[victim] = is_gate_between(placement[victim], placement[victim + 1]);
            thread[victim].place = WORKING;
            thread[victim].process = victim;
            thread[victim].group = victim;
            run cpu(victim)
        }
        victim = 0; to = 0; has_called_before = false
    }
    do
    /* To move a process to where it is stands for killing it. */
    :: atomic {
           events < EVENTS -> events++;
           select (victim : 0 .. LAST);
           select (to : USER .. SHARED);
           d_step { stopper = MANAGER; choose_spaces(victim, to, (to == placement[victim])) }
       }
       d_step {
           pause_is_complete;
           if
           :: dead[victim]
           :: !dead[victim] && to == placement[victim] -> cap_group_kill(victim)
           :: else -> place_move(victim, to)
           fi;
           victim = 0; to = 0; paused = 0;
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
