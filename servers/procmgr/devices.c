#include "devices.h"

#include <stdlib.h>
#include <string.h>

#include "pci.h"
#include "report.h"

struct device {
    struct pci_function function;
    cap_t irq;
    cap_t dma; /* negative until the first driver says how much it needs */
    uint64_t dma_physical;
};

static long route_interrupt(struct device *device)
{
    struct msi_message message = {0};

    device->irq = (cap_t)usys_irq_create_msi(&message);
    if (device->irq < 0)
        return device->irq;
    long result = pci_route_msix(&device->function, &message);
    if (result < 0)
        usys_cap_close(device->irq);
    return result;
}

bool device_assign(struct unit *unit)
{
    const struct config_entry *entry = unit->entry;
    struct device device = {.dma = -1};

    if (!entry->pci_vendor)
        return true;
    if (!pci_take(&device.function, entry->pci_vendor, entry->pci_device))
        return false;
    long result = route_interrupt(&device);
    struct device *kept = result < 0 ? NULL : malloc(sizeof(*kept));
    if (!kept) {
        log_line("%s is not started: its device cannot be given an MSI-X interrupt: %s",
                 entry->name, strerror(result < 0 ? (int)-result : ENOMEM));
        return false;
    }
    *kept = device;
    unit->device = kept;
    return true;
}

void device_stop(const struct unit *unit)
{
    if (unit->device)
        pci_set_bus_master(&unit->device->function, false);
}

static struct device *device_of(badge_t badge)
{
    const struct process *process = table_caller(badge);

    return process && process->unit ? process->unit->device : NULL;
}

static long claim(struct device *device, uint32_t endpoint, uint64_t dma_bytes,
                  struct procmgr_device *reply)
{
    if (device->dma < 0)
        device->dma = (cap_t)usys_pmo_create_dma(dma_bytes, &device->dma_physical);
    if (device->dma < 0)
        return device->dma;
    if (dma_bytes > (uint64_t)usys_pmo_size(device->dma))
        return -ENOMEM;
    long result = ipc_set_msg_cap(endpoint, 0, device->dma, RIGHT_READ | RIGHT_WRITE);
    if (result >= 0)
        result = ipc_set_msg_cap(endpoint, 1, device->irq, RIGHT_READ);
    if (result < 0)
        return result;
    reply->dma_physical = device->dma_physical;
    pci_copy_config(&device->function, reply->config);
    pci_set_bus_master(&device->function, true);
    return 0;
}

long procmgr_serve_claim_device(struct ipc_request *call, const struct procmgr_claim *request,
                                struct procmgr_device *reply)
{
    lock_acquire(&table_lock);
    struct device *device = device_of(call->badge);
    long result =
        device ? claim(device, badge_endpoint(call->badge), request->dma_bytes, reply) : -ENODEV;
    lock_release(&table_lock);
    return result;
}

static long offer_bar(const struct pci_function *function, uint32_t endpoint, uint32_t bar)
{
    if (bar >= PCI_BARS || !function->bars[bar].size)
        return -ENOENT;
    if (bar == function->msix_bar)
        return -EACCES;
    long pmo = usys_pmo_create_device(function->bars[bar].physical, function->bars[bar].size);
    if (pmo < 0)
        return pmo;
    long result = ipc_set_msg_cap(endpoint, 0, (cap_t)pmo, RIGHT_READ | RIGHT_WRITE);
    usys_cap_close((cap_t)pmo);
    return result;
}

long procmgr_serve_device_bar(struct ipc_request *call, const struct procmgr_bar *request,
                              struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    const struct device *device = device_of(call->badge);
    long result =
        device ? offer_bar(&device->function, badge_endpoint(call->badge), request->bar) : -ENODEV;
    lock_release(&table_lock);
    return result;
}
