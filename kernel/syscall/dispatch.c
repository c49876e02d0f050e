/* From the entry code to a sys_* function, or along a connection. */
#include <arch/entry.h>
#include <ipc/call.h>
#include <sched/sched.h>
#include <sched/wait.h>
#include <syscall/syscall.h>

#define ARGUMENTS0()
#define ARGUMENTS1(A, a) (A) words[0]
#define ARGUMENTS2(A, a, B, b) (A) words[0], (B)words[1]
#define ARGUMENTS3(A, a, B, b, C, c) (A) words[0], (B)words[1], (C)words[2]
#define ARGUMENTS4(A, a, B, b, C, c, D, d) (A) words[0], (B)words[1], (C)words[2], (D)words[3]

static long dispatch(uint64_t number, const uint64_t words[4])
{
    if (unlikely(require_own_right(RIGHT_CALL)) && number != SYS_cap_group_kill)
        return -EPERM;
    switch (number) {
#define SYSCALL(name, ...) \
    case SYS_##name:       \
        return sys_##name(SYSCALL_BY_ARITY(ARGUMENTS, ##__VA_ARGS__));
#include <uapi/syscall_table.h>
#undef SYSCALL
    case SYSCALL_IPC_RETURN:
        return return_to_client_slowly(this_cpu->thread, (long)words[0]);
    case SYSCALL_IPC_CALL ... SYSCALL_IPC_CALL + MAX_ENDPOINTS - 1:
        return call_server_slowly(this_cpu->thread, number - SYSCALL_IPC_CALL);
    default:
        return -ENOSYS;
    }
}

static void prepare_retry(struct thread *thread, uint64_t number)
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

/* With the entry code's own arguments, so that reaching it moves no register. */
static NEVER_INLINE _Noreturn void run_syscall(uint64_t a, uint64_t b, uintptr_t rsp,
                                               uint64_t number, uint64_t c, uint64_t d)
{
    struct thread *thread = this_cpu->thread;
    const struct cap_group *group = thread->group;

    thread->has_frame = false;
    thread->rip = group->key ? group->base + SLOT_SYSCALL + SYSCALL_PAGE_RETURN : this_entry->rip;
    thread->rsp = rsp;
    thread->words[0] = a;
    thread->words[1] = b;
    thread->words[2] = c;
    thread->words[3] = d;
    kernel_lock();
    if (!sched_safe_point())
        resume();

    long result = dispatch(number, thread->words);
    if (result == RETRY)
        prepare_retry(thread, number);
    else if (this_cpu->thread == thread && thread->group == group)
        thread->result = result; /* else it waits, has ended, or is on its way back to a caller */
    resume();
}

static ALWAYS_INLINE _Noreturn void enter(struct thread *thread, struct cap_group *group,
                                          uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number,
                                          uint64_t c, uint64_t d)
{
    if (number == SYSCALL_IPC_RETURN)
        return_to_client(thread, group, a);
    else
        call_server(thread, group, number - SYSCALL_IPC_CALL, rsp, a, b, c, d);
    thread->group = group;
    run_syscall(a, b, rsp, number, c, d);
}

void syscall_from_ring3(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number, uint64_t c,
                        uint64_t d)
{
    struct thread *thread = this_cpu->thread;
    struct cap_group *group = thread->group;

    this_cpu->events.ring3_entries++;
    enter(thread, group, a, b, rsp, number, c, d);
}

void syscall_from_ring3_with_keys(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number,
                                  uint64_t c, uint64_t d)
{
    const struct thread *thread = this_cpu->thread;

    thread->group->records[thread->index]->ring3_pkru = (uint32_t)this_entry->pkru;
    syscall_from_ring3(a, b, rsp, number, c, d);
}

void syscall_from_domain(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number, uint64_t c,
                         uint64_t d)
{
    this_cpu->events.domain_entries++;
    enter(this_cpu->thread, cap_groups[this_cpu->caller_slot], a, b, rsp, number, c, d);
}

void reply_from_domain(uint64_t result, uint64_t endpoint, uintptr_t rsp, uint64_t slot)
{
    struct thread *thread = this_cpu->thread;
    struct cap_group *server = cap_groups[slot];

    this_cpu->events.domain_entries++;
    reply_to_client(thread, server->endpoints[endpoint], result);
    thread->group = server;
    run_syscall(result, 0, rsp, SYSCALL_IPC_RETURN, 0, 0);
}
