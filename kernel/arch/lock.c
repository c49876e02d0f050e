#include <arch/apic.h>
#include <arch/lock.h>

struct ticket_lock the_lock;

void send_pokes(void)
{
    for (uint32_t due = this_cpu->pokes_due; due; due &= due - 1)
        apic_send(cpus[__builtin_ctz(due)]->apic_id, VECTOR_POKE);
    this_cpu->pokes_due = 0;
}
