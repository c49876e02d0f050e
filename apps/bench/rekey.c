#include "rekey.h"

#include <string.h>

#include <chcore/epk.h>
#include <chcore/syscall.h>

#define PARKED EPK_KEYS /* the key of every region that has none of its own; it is never opened */
#define BOTH_BITS 3u

static struct {
    struct keyed_region *owner;
    uint64_t used_at;
} keys[PARKED];
static uint64_t now;

static bool set_key(struct keyed_region *region, uint32_t key)
{
    region->key = key;
    return usys_epk_set_key((uintptr_t)region->memory, region->bytes, key) == 0;
}

bool rekey_map(struct keyed_region *region, size_t bytes)
{
    const struct map_request request = {
        .size = bytes, .pmo = PMO_ANONYMOUS, .flags = VM_READ | VM_WRITE | VM_SMALL_PAGES};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    if (address < 0)
        return false;
    *region = (struct keyed_region){memset((void *)address, 0, bytes), bytes, 0};
    return set_key(region, PARKED);
}

static bool take_oldest_key(struct keyed_region *region)
{
    uint32_t oldest = 1;

    for (uint32_t key = 2; key < PARKED; key++)
        if (keys[key].used_at < keys[oldest].used_at)
            oldest = key;
    if (keys[oldest].owner && !set_key(keys[oldest].owner, PARKED))
        return false;
    keys[oldest].owner = region;
    return set_key(region, oldest);
}

bool rekey_begin(struct keyed_region *region)
{
    if (region->key == PARKED && !take_oldest_key(region))
        return false;
    keys[region->key].used_at = ++now;
    epk_load_keys(EPK_ONLY_KEY_0 ^ BOTH_BITS << 2 * region->key);
    return true;
}

void rekey_end(void)
{
    epk_load_keys(EPK_ONLY_KEY_0);
}
