/*
 * Pausing the CPUs that a change could affect: kernel/sched/pause.c, one memory access at a time.
 *
 * Each CPU has one thread, which is in the space that gets changed or in another. It crosses between
 * them through the kernel's lock-free path or a bridge, and makes system calls. One more CPU pauses
 * the first space and changes it; with -DWITH_RIVAL one of the others does so too. Both spaces share one TLB tag, as all that VMFUNC joins do.
 *
 * Checked: nobody runs in the space, or relies on it, while it changes; nobody then runs in it with
 * a stale TLB; no two changes overlap; and no deadlock. Each -DBUG_... takes one step away. Every
 * store is seen at once, which on x86 holds for these because the kernel uses locked instructions.
 */
#define CPUS 3
#define NOBODY 9

mtype = { CHANGED, OTHER, KERNEL };

typedef Cpu {
    bool must_look, passing, quiet;
    mtype group;      /* the space of thread->group, which a bridge does not keep */
    bool has_record;  /* of its thread, in the space that gets changed */
    bool is_current;  /* what it believes of its TLB */
    bool views_are_stale;
    /* Only for the checks. */
    mtype runs_in;
    bool relies;      /* it has checked something of that space without the lock, and will act on it */
    bool is_stale
};

Cpu cpu[CPUS];
bool is_locked;
byte pauser = NOBODY;
hidden byte i;

#define C cpu[me]
#define across(space) (space == CHANGED -> OTHER : CHANGED)
#define lock() atomic { !is_locked -> is_locked = true }
#define unlock() is_locked = false

#ifdef BUG_NO_PASSING
#define is_passing(n) false
#else
#define is_passing(n) cpu[n].passing
#endif

#ifdef BUG_ONLY_AFFECTED_WAIT
#define must_wait (C.group == CHANGED || C.has_record)
#else
#define must_wait true
#endif

inline catch_up()
{
    C.is_current = C.is_current && !C.views_are_stale;
    C.views_are_stale = false
}

inline safe_point()
{
    do
    :: pauser != NOBODY && must_wait ->
        d_step { C.quiet = true; unlock() }
        pauser == NOBODY;
        lock()
    :: else -> break
    od;
    atomic {
        C.quiet = false; C.must_look = false; C.passing = false;
        catch_up()
    }
}

/* The flags and the group are read one after the other, while that CPU goes on running. */
inline consider(n)
{
    if
    :: n == me || cpu[n].quiet
    :: else ->
        if
        :: atomic { is_passing(n) -> awaited = awaited | 1 << n }
        :: else ->
            if
            :: atomic { cpu[n].group == CHANGED || cpu[n].has_record -> awaited = awaited | 1 << n }
            :: else
            fi
        fi
    fi
}

#define has_arrived(n) (!(awaited >> n & 1) || cpu[n].quiet)

inline pause_and_change()
{
    d_step {
        assert(pauser == NOBODY);
        pauser = me;
#ifndef BUG_NO_MUST_LOOK
        for (i : 0 .. CPUS - 1) { cpu[i].must_look = true }
        skip
#endif
    }
    do
    :: consider(1); consider(2);
       if
       :: !awaited -> break
       :: else
       fi;
#ifndef BUG_NO_LENDING
       unlock();
#endif
       atomic { has_arrived(1) && has_arrived(2) -> awaited = 0 }
#ifndef BUG_NO_LENDING
       lock();
#endif
#ifdef BUG_NO_SECOND_LOOK
       break
#endif
    od;
    atomic {
        for (i : 0 .. CPUS - 1) {
            assert(cpu[i].runs_in != CHANGED && !cpu[i].relies);
#ifdef BUG_OTHERS_CLEAR_CURRENT
            cpu[i].is_current = false;
#else
            cpu[i].views_are_stale = true;
#endif
            cpu[i].is_stale = true
        }
        pauser = NOBODY; /* at its own safe point */
        C.must_look = false;
        catch_up()
    }
}

/* The first CPU makes one change, and does nothing else. */
active proctype change_once()
{
    byte me = 0, awaited;

    cpu[0].runs_in = KERNEL;
    lock();
#ifdef WITH_RIVAL
    safe_point();
#endif
    pause_and_change();
    d_step { C.quiet = true; unlock() }
}

/* tlb_leave_for_ring3 and the CR3 write, which come after the lock has been dropped. */
inline leave_for(space)
{
    keeps = C.is_current;
    C.is_current = true;
    d_step {
        C.is_stale = C.is_stale && keeps;
        C.runs_in = space;
        C.relies = false;
        keeps = false;
        assert(C.runs_in != CHANGED || !C.is_stale)
    }
}

active [CPUS - 1] proctype run_cpu()
{
    byte me = _pid, awaited;
    bool keeps, has_changed;

    d_step { C.group = OTHER; C.runs_in = KERNEL; C.quiet = true }
    lock();
    goto with_lock;

in_process:
    if
    /* An interrupt or a system call. Only here does the kernel learn where a bridge has led. */
    :: d_step { C.group = C.runs_in; C.runs_in = KERNEL }
       lock();
       goto with_lock

    /* A call that the kernel carries. */
    :: d_step { C.group = C.runs_in; C.runs_in = KERNEL }
       d_step { C.passing = true; C.relies = !C.must_look }
       if
       :: C.relies ->
           C.group = across(C.group);
           d_step { C.passing = false; C.relies = C.group == CHANGED }
           leave_for(C.group);
           goto in_process
       :: else -> lock(); goto with_lock
       fi

    /* A bridge. The first visit faults inside it, for the record, and takes the lock on the way. */
    :: d_step { C.has_record ->
                C.runs_in = across(C.runs_in);
                assert(C.runs_in != CHANGED || !C.is_stale) }
       goto in_process
    :: d_step { !C.has_record && C.runs_in == OTHER -> C.runs_in = KERNEL }
       lock();
       d_step {
           C.has_record = true; C.group = CHANGED; C.relies = true;
#ifndef BUG_NO_CATCH_UP_IN_GATE
           catch_up();
#endif
           unlock()
       }
       leave_for(CHANGED);
       goto in_process
#ifdef BUG_OTHERS_MAKE_RECORDS
    /* A thread of that space, on any CPU, touches the area of this one. */
    :: d_step { !is_locked && pauser == NOBODY && !C.has_record -> C.has_record = true }
       goto in_process
#endif
    fi;

with_lock:
    safe_point();
    if
#ifdef WITH_RIVAL
    :: atomic { me == 1 && !has_changed -> has_changed = true } pause_and_change()
#endif
    :: skip
    fi;
    d_step { C.relies = C.group == CHANGED; unlock() }
    leave_for(C.group);
    goto in_process
}
