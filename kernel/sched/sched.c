#include <arch/clock.h>
#include <arch/entry.h>
#include <arch/serial.h>
#include <mm/chore.h>
#include <sched/sched.h>
#include <sched/wait.h>

#define SLICE_NS (4 * NS_PER_MS)

struct run_queue {
    struct list threads;
    bool is_idle; /* its CPU is halted, and nobody has poked it yet */
};

static struct run_queue queues[MAX_CPUS];

void sched_init(void)
{
    for (size_t i = 0; i < MAX_CPUS; i++)
        list_init(&queues[i].threads);
}

static bool may_run_on(const struct thread *thread, uint32_t number)
{
    return thread->affinity >> number & 1;
}

static uint32_t choose_cpu(const struct thread *thread)
{
    uint32_t last = thread->cpu_number;

    if (may_run_on(thread, last) && queues[last].is_idle)
        return last;
    for (uint32_t number = 0; number < cpu_count; number++)
        if (queues[number].is_idle && may_run_on(thread, number))
            return number;
    return may_run_on(thread, last) ? last : (uint32_t)__builtin_ctz(thread->affinity);
}

void sched_ready(struct thread *thread)
{
    uint32_t number = choose_cpu(thread);
    struct run_queue *queue = &queues[number];

    thread->state = THREAD_READY;
    list_insert_before(&queue->threads, &thread->in_queue);
    if (queue->is_idle && number != this_cpu->number)
        poke(cpus[number]);
    queue->is_idle = false;
}

void sched_leave(void)
{
    fpu_save(&this_cpu->thread->fpu);
    this_cpu->thread = NULL;
}

void sched_tick(void)
{
    struct cpu *cpu = this_cpu;
    deadline_t now = clock_now();

    /* A tick that comes late, because the host has held up the machine, counts as one slice. */
    if (cpu->thread)
        cpu->uncharged_ns += MIN(now - cpu->last_sample, SLICE_NS);
    cpu->last_sample = now;
    cpu->must_balance = true;

    /* A domain can hold a tick back past its own turn. That must not end the next thread's. */
    bool is_left_over = cpu->thread && cpu->timer_due <= cpu->turn_began;
    cpu->timer_due = DEADLINE_NEVER;
    if (is_left_over)
        clock_interrupt_by(wait_expire(now), now);
    else
        cpu->must_schedule = true;
    if (cpu->thread)
        clock_interrupt_by(now + SLICE_NS, now);
}

/* How many threads a CPU has to share itself between. */
static size_t load_of(const struct cpu *cpu)
{
    const struct list *head = &queues[cpu->number].threads;
    size_t load = cpu->thread != NULL;

    for (const struct list *node = head->next; node != head; node = node->next)
        load++;
    return load;
}

/* Takes over one waiting thread from a CPU that has at least two more than this one. */
static void balance(struct run_queue *ours)
{
    size_t our_load = load_of(this_cpu);
    struct thread *thread;

    this_cpu->must_balance = false;
    for_each_cpu(cpu) {
        if (load_of(cpu) < our_load + 2)
            continue;
        list_for_each(thread, &queues[cpu->number].threads, in_queue) {
            if (may_run_on(thread, this_cpu->number)) {
                list_remove(&thread->in_queue);
                list_insert_before(&ours->threads, &thread->in_queue);
                return;
            }
        }
    }
}

static void run_next(struct run_queue *queue)
{
    struct thread *thread = container_of(queue->threads.next, struct thread, in_queue);

    list_remove(&thread->in_queue);
    thread->state = THREAD_RUNNING;
    thread->cpu_number = this_cpu->number;
    fpu_load(&thread->fpu);
    this_cpu->thread = thread;
    this_cpu->index->thread_offset = ((uint64_t)thread->index << AREA_SHIFT) + INDEX_BIAS;
}

static _Noreturn void idle(struct run_queue *queue, deadline_t due, deadline_t now)
{
    clock_interrupt_by(chores_are_pending() ? now : due, now);
    queue->is_idle = true;
    this_cpu->is_quiet = true;
    this_cpu->flags = CPU_MUST_LOOK;
    kernel_unlock();
    cpu_idle();
}

void sched_choose(void)
{
    struct run_queue *queue = &queues[this_cpu->number];
    struct thread *current = this_cpu->thread;

    this_cpu->must_schedule = false;
    if (unlikely(chores_are_pending()))
        chores_continue();
    deadline_t now = clock_now(); /* after the chore, or one who fell due in it would wait again */
    queue->is_idle = !current && list_is_empty(&queue->threads);
    deadline_t next_due = wait_expire(now);
    queue->is_idle = false;
    if (unlikely(serial_send(SERIAL_CONSOLE) + serial_send(SERIAL_LOG)))
        next_due = MIN(next_due, now + SERIAL_POLL_NS);

    if (cpu_count > 1 && (this_cpu->must_balance || (!current && list_is_empty(&queue->threads))))
        balance(queue);
    if (current && (!list_is_empty(&queue->threads) || !may_run_on(current, this_cpu->number))) {
        sched_leave();
        sched_ready(current);
    }
    if (!this_cpu->thread) {
        if (list_is_empty(&queue->threads))
            idle(queue, next_due, now);
        run_next(queue);
        this_cpu->turn_began = now;
    }
    clock_interrupt_by(MIN(next_due, now + SLICE_NS), now);
}
