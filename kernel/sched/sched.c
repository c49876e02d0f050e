#include <arch/clock.h>
#include <sched/sched.h>
#include <sched/wait.h>

#define SLICE_NS (4 * NS_PER_MS)

static struct list run_queue = LIST_EMPTY(run_queue);

void sched_ready(struct thread *thread)
{
    thread->state = THREAD_READY;
    list_insert_before(&run_queue, &thread->in_queue);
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

    /* Gates read no clock, so time is charged by sampling. */
    if (cpu->thread)
        cpu->thread->group->cpu_ns += MIN(now - cpu->last_sample, SLICE_NS);
    cpu->last_sample = now;
    cpu->must_schedule = true;
    cpu->timer_due = DEADLINE_NEVER;
    if (cpu->thread)
        clock_interrupt_by(now + SLICE_NS, now);
}

static void run_next(void)
{
    struct thread *thread = container_of(run_queue.next, struct thread, in_queue);

    list_remove(&thread->in_queue);
    thread->state = THREAD_RUNNING;
    fpu_load(&thread->fpu);
    this_cpu->thread = thread;
    this_cpu->index->thread_offset = (uint64_t)thread->index << AREA_SHIFT;
}

void sched_choose(void)
{
    struct thread *current = this_cpu->thread;
    deadline_t now = clock_now();
    deadline_t next_due = wait_expire(now);

    this_cpu->must_schedule = false;
    if (!list_is_empty(&run_queue)) {
        if (current) {
            sched_leave();
            sched_ready(current);
        }
        run_next();
    } else if (!current) {
        clock_interrupt_by(next_due, now);
        cpu_idle();
    }
    clock_interrupt_by(MIN(next_due, now + SLICE_NS), now);
}
