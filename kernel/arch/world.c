#include <arch/apic.h>
#include <arch/power.h>
#include <arch/world.h>

uint32_t world_lock_word;
struct cpu *volatile world_stopper;

void world_wait_for_lock(void)
{
    do {
        while (__atomic_load_n(&world_lock_word, __ATOMIC_RELAXED))
            cpu_relax();
    } while (__atomic_exchange_n(&world_lock_word, 1, __ATOMIC_ACQUIRE));
}

void world_send_pokes(void)
{
    for (uint32_t due = this_cpu->pokes_due; due; due &= due - 1)
        apic_send(cpus[__builtin_ctz(due)]->apic_id, VECTOR_POKE);
    this_cpu->pokes_due = 0;
}

void world_stop(void)
{
    if (world_stopper == this_cpu->self)
        return;
    assert(!world_stopper);
    world_stopper = this_cpu->self;

    bool must_wait = false;
    for_each_cpu(cpu) {
        if (cpu != this_cpu->self && !cpu->is_quiet) {
            world_poke(cpu->number);
            must_wait = true;
        }
    }
    if (!must_wait)
        return;
    __atomic_store_n(&world_lock_word, 0, __ATOMIC_RELEASE);
    world_send_pokes();
    for_each_cpu(cpu)
        while (cpu != this_cpu->self && !cpu->is_quiet)
            cpu_relax();
    kernel_lock();
}

void world_pause(void)
{
    this_cpu->is_quiet = true;
    while (world_stopper) {
        kernel_unlock();
        while (world_stopper)
            cpu_relax();
        kernel_lock();
    }
    this_cpu->is_quiet = false;
    if (this_cpu->must_flush) {
        this_cpu->must_flush = false;
        this_cpu->events.tlb_flushes++;
        tlb_flush();
    }
}
