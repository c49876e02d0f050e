#include <arch/acpi.h>
#include <arch/apic.h>
#include <arch/serial.h>
#include <device/irq.h>
#include <mm/heap.h>
#include <sched/wait.h>

#define KERNEL_LINES (1u << 0 | 1u << 2 | 1u << CONSOLE_LINE) /* the PIT, by either name */

#define ALL_LINES (VECTOR_LAST_MSI + 1 - VECTOR_FIRST_LINE)

static struct irq *irqs[ALL_LINES];

static void destroy(struct object *object)
{
    struct irq *irq = (struct irq *)object;

    if (irq->line < ISA_LINES)
        apic_enable_line(irq->line, false);
    irqs[irq->line] = NULL;
    wait_wake_all(&irq->waiters, -EBADF);
    heap_free(irq);
}

const struct object_type irq_type = {.destroy = destroy};

static long claim(uint32_t line, struct irq **created)
{
    struct irq *irq = heap_alloc(account_of(this_cpu->thread->group), sizeof(*irq));

    if (!irq)
        return -ENOMEM;
    object_init(&irq->object, &irq_type);
    list_init(&irq->waiters);
    irq->line = line;
    *created = irqs[line] = irq;
    if (line < ISA_LINES)
        apic_enable_line(line, true);
    return 0;
}

long irq_create(uint32_t line, struct irq **created)
{
    if (line >= ISA_LINES)
        return -EINVAL;
    return irqs[line] || (KERNEL_LINES >> line & 1) ? -EBUSY : claim(line, created);
}

long irq_create_msi(struct irq **created)
{
    for (uint32_t line = VECTOR_FIRST_MSI - VECTOR_FIRST_LINE; line < ALL_LINES; line++)
        if (!irqs[line])
            return claim(line, created);
    return -ENOSPC;
}

long irq_wait(struct irq *irq, deadline_t deadline)
{
    if (!irq->is_pending)
        return wait_on(&irq->waiters, deadline, WAIT_CANCELLABLE);
    irq->is_pending = false;
    return 0;
}

void irq_raise(uint32_t line)
{
    struct irq *irq = line < ALL_LINES ? irqs[line] : NULL;

    if (!irq)
        return;
    irq->is_pending = list_is_empty(&irq->waiters);
    wait_wake_all(&irq->waiters, 0);
}
