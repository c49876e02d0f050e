#include <chcore/device.h>

#include <string.h>

#include "ipc/procmgr.h"

#define PCI_STATUS 0x06
#define PCI_STATUS_CAPABILITIES 0x10
#define PCI_CAPABILITIES 0x34
#define PCI_HEADER_BYTES 0x40

static cap_t offered(uint32_t position)
{
    return ipc_get_msg_cap(service_get(&procmgr_service)->endpoint, position);
}

/* Maps the whole of the pmo that procmgr has just offered, and gives the address. */
static long map_offered(size_t *size)
{
    cap_t pmo = offered(0);

    if (pmo < 0)
        return pmo;
    *size = (size_t)usys_pmo_size(pmo);
    struct map_request request = {.size = *size, .pmo = pmo, .flags = VM_READ | VM_WRITE};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);
    usys_cap_close(pmo);
    return address;
}

long device_claim(struct device_claim *claim, size_t dma_bytes)
{
    struct procmgr_claim request = {.dma_bytes = dma_bytes};
    struct procmgr_device device = {0};

    long result = PROCMGR_CALL(claim_device, &request, &device, NULL);
    if (result >= 0)
        result = map_offered(&dma_bytes);
    if (result < 0)
        return result;
    memcpy(claim->config, device.config, sizeof(claim->config));
    claim->dma = (void *)result;
    claim->dma_physical = device.dma_physical;
    claim->irq = offered(1);
    return claim->irq < 0 ? claim->irq : 0;
}

long device_map_bar(unsigned bar, volatile void **registers, size_t *size)
{
    struct procmgr_bar request = {.bar = bar};

    long result = PROCMGR_CALL(device_bar, &request, NULL, NULL);
    if (result >= 0)
        result = map_offered(size);
    if (result < 0)
        return result;
    *registers = (void *)result;
    return 0;
}

unsigned pci_find_capability(const uint8_t config[PCI_CONFIG_BYTES], uint8_t id, unsigned after)
{
    uint64_t seen = 0; /* a broken device's list may be a loop */
    bool has_passed = !after;

    if (!(config[PCI_STATUS] & PCI_STATUS_CAPABILITIES))
        return 0;
    for (unsigned at = config[PCI_CAPABILITIES] & ~3u;
         at >= PCI_HEADER_BYTES && !(seen >> at / 4 & 1); at = config[at + 1] & ~3u) {
        if (has_passed && config[at] == id)
            return at;
        has_passed |= at == after;
        seen |= 1ul << at / 4;
    }
    return 0;
}
