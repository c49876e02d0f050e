#include <arch/clock.h>
#include <arch/entry.h>
#include <arch/serial.h>
#include <mm/chore.h>
#include <sched/sched.h>
#include <sched/wait.h>

#define SLICE_NS (4 * NS_PER_MS)

static struct list queues[MAX_CPUS];
static uint32_t idle_cpus; /* a bit for each that is halted, and that nobody has poked yet */

void sched_init(void)
{
    for (size_t i = 0; i < MAX_CPUS; i++)
        list_init(&queues[i]);
}

static bool may_run_on(const struct thread *thread, uint32_t number)
{
    return thread->affinity >> number & 1;
}

void sched_ready(struct thread *thread)
{
    uint32_t number = thread->cpu_number;
    uint32_t idle = thread->affinity & idle_cpus;

    if (unlikely(idle)) {
        number = idle >> number & 1 ? number : (uint32_t)__builtin_ctz(idle);
        idle_cpus &= ~(1u << number);
        if (number != this_cpu->number)
            poke(cpus[number]);
    } else if (unlikely(!may_run_on(thread, number))) {
        number = (uint32_t)__builtin_ctz(thread->affinity);
    }
    thread->state = THREAD_READY;
    list_insert_before(&queues[number], &thread->in_queue);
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
        clock_interrupt_by(wait_expire(now));
    else
        cpu->must_schedule = true;
    if (cpu->thread)
        clock_interrupt_by(now + SLICE_NS);
}

/* How many threads a CPU has to share itself between. */
static size_t load_of(const struct cpu *cpu)
{
    const struct list *head = &queues[cpu->number];
    size_t load = cpu->thread != NULL;

    for (const struct list *node = head->next; node != head; node = node->next)
        load++;
    return load;
}

/* Takes over one waiting thread from a CPU that has at least two more than this one. */
static void balance(struct list *ours)
{
    size_t our_load = load_of(this_cpu);
    struct thread *thread;

    this_cpu->must_balance = false;
    for_each_cpu(cpu) {
        if (load_of(cpu) < our_load + 2)
            continue;
        list_for_each(thread, &queues[cpu->number], in_queue) {
            if (may_run_on(thread, this_cpu->number)) {
                list_remove(&thread->in_queue);
                list_insert_before(ours, &thread->in_queue);
                return;
            }
        }
    }
}

static _Noreturn void idle(deadline_t due)
{
    clock_interrupt_by(chores_are_pending() ? 0 : due);
    idle_cpus |= 1u << this_cpu->number;
    this_cpu->is_quiet = true;
    this_cpu->flags = CPU_MUST_LOOK;
    kernel_unlock();
    cpu_idle();
}

static ALWAYS_INLINE bool take_next(struct list *queue)
{
    struct thread *thread = container_of(queue->next, struct thread, in_queue);

    list_remove(&thread->in_queue);
    thread->state = THREAD_RUNNING;
    this_cpu->thread = thread;
    thread->cpu_number = this_cpu->number;
    return true;
}

/* Sees to all that has fallen due, and ends the current turn if another thread is waiting. */
static NEVER_INLINE bool review_and_choose(struct list *queue)
{
    struct thread *current = this_cpu->thread;
    uint32_t own_bit = 1u << this_cpu->number;

    this_cpu->must_schedule = false;
    if (unlikely(chores_are_pending()))
        chores_continue();
    deadline_t now = clock_now(); /* after the chore, or one who fell due in it would wait again */
    idle_cpus |= !current && list_is_empty(queue) ? own_bit : 0;
    deadline_t next_due = wait_expire(now);
    idle_cpus &= ~own_bit;
    if (unlikely(serial_send(SERIAL_CONSOLE) + serial_send(SERIAL_LOG)))
        next_due = MIN(next_due, now + SERIAL_POLL_NS);

    if (cpu_count > 1 && (this_cpu->must_balance || (!current && list_is_empty(queue))))
        balance(queue);
    if (current && (!list_is_empty(queue) || !may_run_on(current, this_cpu->number))) {
        sched_leave();
        sched_ready(current);
    }
    if (!this_cpu->thread && list_is_empty(queue))
        idle(next_due);
    clock_interrupt_by(MIN(next_due, now + SLICE_NS));
    return !this_cpu->thread && take_next(queue);
}

/* When one thread has blocked and another is ready, the review can wait for the timer. */
bool sched_choose(void)
{
    struct list *queue = &queues[this_cpu->number];

    return unlikely(this_cpu->must_schedule || list_is_empty(queue)) ? review_and_choose(queue)
                                                                     : take_next(queue);
}

void sched_begin_turn(const struct thread *thread)
{
    fpu_load(&thread->fpu);
    this_cpu->index->thread_offset = ((uint64_t)thread->index << AREA_SHIFT) + INDEX_BIAS;
    this_cpu->turn_began = clock_now();
    clock_interrupt_by(this_cpu->turn_began + SLICE_NS);
}
