/* From the entry code to a sys_* function, or along a connection. */
#include <process/thread.h>
#include <process/unwind.h>
#include <syscall/syscall.h>
#include <trap/resume.h>
#include <trap/who.h>

#define ARGUMENTS0()
#define ARGUMENTS1(A, a) (A) words[0]
#define ARGUMENTS2(A, a, B, b) (A) words[0], (B)words[1]
#define ARGUMENTS3(A, a, B, b, C, c) (A) words[0], (B)words[1], (C)words[2]
#define ARGUMENTS4(A, a, B, b, C, c, D, d) (A) words[0], (B)words[1], (C)words[2], (D)words[3]

/* A call or a return that could not be made without the lock. */
static NEVER_INLINE struct next cross_slowly(struct thread *thread, struct endpoint *end)
{
    struct landing to;

    if (!end || (end->is_server && thread->group == thread->home))
        return answer(-ENOTCONN);
    if (end->is_server) {
        unwind_calls(thread, thread->group, (long)thread->words[0]);
    } else {
        OR_ANSWER(call_slowly(thread, end, &to));
        thread_send(thread, to);
    }
    return AS_SAVED;
}

static ALWAYS_INLINE struct next dispatch(struct thread *thread, uint64_t number)
{
    const uint64_t *words = thread->words;

    if (unlikely(!(thread->group->caps.slots[CAP_SELF].rights & RIGHT_CALL)) &&
        number != SYS_cap_group_kill)
        return answer(-EPERM);
    switch (number) {
#define SYSCALL(name, ...) \
    case SYS_##name:       \
        return answer(sys_##name(SYSCALL_BY_ARITY(ARGUMENTS, ##__VA_ARGS__)));
#define YIELDING_SYSCALL(name, ...) \
    case SYS_##name:                \
        return sys_##name(SYSCALL_BY_ARITY(ARGUMENTS, ##__VA_ARGS__));
#include <uapi/syscall_table.h>
#undef SYSCALL
    default:
        if (number - SYSCALL_IPC >= MAX_ENDPOINTS)
            return answer(-ENOSYS);
        return cross_slowly(thread, thread->group->endpoints[number - SYSCALL_IPC]);
    }
}

/* A repeated call starts again at the syscall page, as if the thread had been stopped there. */
static void prepare_repeat(struct thread *thread, uint64_t number)
{
    const uint64_t *words = thread->words;

    thread->has_frame = true;
    thread->frame = (struct trap_frame){
        .r10 = number,
        .rdi = words[0],
        .rsi = words[1],
        .r8 = words[2],
        .r9 = words[3],
        .iret = {.rip = thread->group->base + SLOT_SYSCALL, .rsp = thread->rsp},
    };
}

static ALWAYS_INLINE _Noreturn void run_syscall(struct thread *thread, uint64_t a, uint64_t b,
                                                uintptr_t rsp, uint64_t number, uint64_t c,
                                                uint64_t d)
{
    thread->has_frame = false;
    thread->rsp = rsp;
    thread->words[0] = a;
    thread->words[1] = b;
    thread->words[2] = c;
    thread->words[3] = d;
    kernel_lock();
    struct next next = safe_point() ? dispatch(thread, number) : AS_SAVED;

    /* Most calls end here, with nothing else for this CPU to see to. */
    if (next.kind == NEXT_ANSWER && !unlikely(this_cpu->flags)) {
        kernel_unlock();
        resume_at((struct landing){thread->group, thread->rip, thread->rsp}, (uint64_t)next.value,
                  0, 0, 0);
    }
    if (next.kind == NEXT_ANSWER)
        thread->words[0] = (uint64_t)next.value;
    if (next.kind == NEXT_REPEAT)
        prepare_repeat(thread, number);
    resume(next);
}

/* Returns only if the number is not a connection's, or the call or return needs the lock. */
static ALWAYS_INLINE void try_crossing(struct thread *thread, struct cap_group *group, uint64_t a,
                                       uint64_t b, uintptr_t rsp, uint64_t number, uint64_t c,
                                       uint64_t d)
{
    struct landing to;

    if (unlikely(number - SYSCALL_IPC >= MAX_ENDPOINTS || !begin_passing()))
        return;
    struct endpoint *end = group->endpoints[number - SYSCALL_IPC];
    if (unlikely(!end || !end->is_open))
        return;
    if (end->is_server && call_try_return(thread->index, group, end, &to)) {
        thread->group = to.group;
        end_passing();
        resume_at(to, a, 0, 0, 0);
    }
    if (!end->is_server && call_try(thread->index, group, end, rsp, &to)) {
        thread->group = to.group;
        end_passing();
        resume_at(to, a, b, c, d);
    }
}

void syscall_from_ring3(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number, uint64_t c,
                        uint64_t d)
{
    struct thread *thread = this_cpu->thread;

    this_cpu->events.ring3_entries++;
    try_crossing(thread, thread->group, a, b, rsp, number, c, d);
    thread->rip = this_entry->rip;
    run_syscall(thread, a, b, rsp, number, c, d);
}

/* No gate has a SYSCALL between a switch and its check, so here the space and PKRU are true. */
void syscall_from_ring3_carefully(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number,
                                  uint64_t c, uint64_t d)
{
    struct thread *thread = this_cpu->thread;
    uint32_t pkru = (uint32_t)this_entry->pkru;

    this_cpu->events.key_writes += pkru != 0;
    /* Only with the scanner off can a process have made up a PKRU. */
    thread->group = member_with_pkru(space_left(), pkru) ?: thread->group;
    if (thread->group->place.way_out == WAY_OWN_KEYS)
        thread->group->records[thread->index]->ring3_pkru = pkru;
    syscall_from_ring3(a, b, rsp, number, c, d);
}

void syscall_from_domain(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number, uint64_t c,
                         uint64_t d)
{
    struct thread *thread = this_cpu->thread;
    struct cap_group *group = cap_groups[this_cpu->caller];

    this_cpu->events.domain_entries++;
    try_crossing(thread, group, a, b, rsp, number, c, d);
    thread->group = group;
    thread->rip = group->base + SLOT_SYSCALL + SYSCALL_PAGE_RETURN;
    run_syscall(thread, a, b, rsp, number, c, d);
}
