/* Device registers, DMA memory and interrupts. Which driver gets which is procmgr's business. */
#include <arch/acpi.h>
#include <arch/apic.h>
#include <arch/x86.h>
#include <device/irq.h>
#include <device/registers.h>
#include <syscall/syscall.h>

#define CPUID_ADDRESS_SIZES 0x80000008

long sys_pci_space(struct pci_space *space)
{
    TRY(require_own_right(RIGHT_SYSTEM));
    return acpi.pci.bus_count ? copy_out(caller(), space, &acpi.pci, sizeof(*space)) : -ENODEV;
}

long sys_pmo_create_device(uint64_t physical, size_t size)
{
    uint64_t limit = 1ul << (cpuid(CPUID_ADDRESS_SIZES).eax & 0xff);

    TRY(require_own_right(RIGHT_SYSTEM));
    if (!size || !IS_ALIGNED(physical | size, PAGE_BYTES) || physical >= limit ||
        size > MIN(limit - physical, SLOT_BYTES))
        return -EINVAL;
    if (!is_device_memory((struct range){physical, physical + size}))
        return -EACCES;
    struct pmo *pmo = pmo_create_fixed(account_of(caller()), physical, size);
    if (!pmo)
        return -ENOMEM;
    pmo->is_device = true;
    return cap_install(&caller()->caps, pmo, RIGHT_READ | RIGHT_WRITE);
}

long sys_pmo_create_dma(size_t size, uint64_t *physical)
{
    TRY(require_own_right(RIGHT_SYSTEM));
    if (!size || size > DMA_MAX_BYTES)
        return -EINVAL;
    TRY(user_check(caller(), physical, sizeof(*physical), true));
    TRY(cap_next_free(&caller()->caps));
    struct pmo *pmo = pmo_create_contiguous(account_of(caller()), ALIGN_UP(size, PAGE_BYTES));
    if (!pmo)
        return -ENOMEM;
    copy_out(caller(), physical, &pmo->fixed_address, sizeof(*physical));
    return cap_install(&caller()->caps, pmo, RIGHT_READ | RIGHT_WRITE);
}

long sys_irq_create_msi(struct msi_message *message)
{
    struct irq *irq;

    TRY(require_own_right(RIGHT_SYSTEM));
    TRY(user_check(caller(), message, sizeof(*message), true));
    TRY(cap_next_free(&caller()->caps));
    TRY(irq_create_msi(&irq));
    struct msi_message out = apic_message(VECTOR_FIRST_LINE + irq->line);
    copy_out(caller(), message, &out, sizeof(out));
    return cap_install(&caller()->caps, irq, RIGHT_READ);
}

long sys_irq_create(uint32_t line)
{
    struct irq *irq;

    TRY(require_own_right(RIGHT_SYSTEM));
    TRY(irq_create(line, &irq));
    return cap_install(&caller()->caps, irq, RIGHT_READ);
}

struct next sys_irq_wait(cap_t irq, deadline_t deadline)
{
    struct irq *target;

    OR_ANSWER(lookup(irq, &irq_type, RIGHT_READ, &target));
    return notification_wait(target->notification, deadline);
}
