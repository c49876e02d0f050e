/*
 * A device's interrupt, which signals a notification for its driver to wait on. A domain can forge
 * an interrupt, so drivers must check.
 */
#pragma once

#include <ipc/notification.h>

struct irq {
    struct object object;
    uint32_t line; /* its vector less VECTOR_FIRST_LINE: an ISA line, or above them an MSI */
    struct notification *notification;
};

extern const struct object_type irq_type;

long irq_create(uint32_t line, struct irq **irq);
long irq_create_msi(struct irq **irq);

/* From the interrupt. Any line number will do. Interrupts that nobody has waited for count as one.
 */
void irq_raise(uint32_t line);
