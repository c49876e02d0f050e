#include <arch/acpi.h>
#include <arch/apic.h>
#include <arch/serial.h>
#include <device/irq.h>
#include <mm/heap.h>
#include <object/thread.h>

#define KERNEL_LINES (1u << 0 | 1u << 2 | 1u << CONSOLE_LINE) /* the PIT, by either name */

#define ALL_LINES (VECTOR_LAST_MSI + 1 - VECTOR_FIRST_LINE)

static struct irq *irqs[ALL_LINES];

static void destroy(void *object)
{
    struct irq *irq = object;

    if (irq->line < ISA_LINES)
        apic_enable_line(irq->line, false);
    irqs[irq->line] = NULL;
    object_put(irq->notification);
    heap_free(irq);
}

const struct object_type irq_type = {.destroy = destroy};

static long claim(uint32_t line, struct irq **created)
{
    struct account *payer = account_of(this_cpu->thread->group);
    struct notification *notification = notification_create(payer);
    struct irq *irq = notification ? heap_alloc(payer, sizeof(*irq)) : NULL;

    if (notification && !irq)
        object_put(notification);
    if (!irq)
        return -ENOMEM;
    *irq = (struct irq){{&irq_type, 1}, line, notification};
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

void irq_raise(uint32_t line)
{
    if (line < ALL_LINES && irqs[line] && !irqs[line]->notification->count)
        notification_signal(irqs[line]->notification);
}
