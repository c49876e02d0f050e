/* A device's interrupt, for its driver to wait on. A domain can forge one: drivers must check. */
#pragma once

#include <lib/list.h>
#include <lib/object.h>

struct irq {
    struct object object;
    uint32_t line; /* its vector less VECTOR_FIRST_LINE: an ISA line, or above them an MSI */
    bool is_pending;
    struct list waiters;
};

extern const struct object_type irq_type;

long irq_create(uint32_t line, struct irq **irq);
long irq_create_msi(struct irq **irq);
long irq_wait(struct irq *irq, deadline_t deadline);

/* From the interrupt. Any line number will do. */
void irq_raise(uint32_t line);
