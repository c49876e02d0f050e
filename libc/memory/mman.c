/* Memory straight from the kernel: mmap, munmap and sbrk. */
#include <sys/mman.h>
#include <unistd.h>

#include <chcore/lock.h>
#include <chcore/posix.h>

/* The break moves in steps, as each is one of the process's MAX_REGIONS mappings. */
#define BREAK_STEP 0x100000

extern char _end[] __attribute__((visibility("hidden")));

static uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

static long map(uintptr_t address, size_t size, uint32_t flags)
{
    struct map_request request = {
        .address = address,
        .size = round_up(size, PAGE_BYTES),
        .pmo = PMO_ANONYMOUS,
        .flags = flags,
    };
    return usys_vmspace_map(CAP_SELF_VMSPACE, &request);
}

static long check_mapping(uintptr_t address, size_t size, int protection, int flags)
{
    if (!size || !(flags & (MAP_PRIVATE | MAP_SHARED)) ||
        flags & ~(MAP_PRIVATE | MAP_SHARED | MAP_FIXED | MAP_ANONYMOUS))
        return -EINVAL;
    if (flags & MAP_FIXED && (!address || address % PAGE_BYTES))
        return -EINVAL;
    if (!(flags & MAP_ANONYMOUS))
        return -ENODEV;
    if (flags & MAP_SHARED || !protection || protection & ~(PROT_READ | PROT_WRITE))
        return -ENOTSUP;
    return size > SLOT_MAPPINGS_END - SLOT_MAPPINGS ? -ENOMEM : 0;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd __unused,
           off_t offset __unused)
{
    long result = check_mapping((uintptr_t)address, size, protection, flags);

    if (result == 0)
        result = map(flags & MAP_FIXED ? (uintptr_t)address : 0, size,
                     protection & PROT_WRITE ? VM_READ | VM_WRITE : VM_READ);
    return (void *)posix_result(result);
}

int munmap(void *address, size_t size)
{
    if ((uintptr_t)address % PAGE_BYTES || !size || size > SLOT_BYTES)
        return (int)posix_failure(-EINVAL);
    return (int)posix_result(
        usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)address, round_up(size, PAGE_BYTES)));
}

/* The break lies in the image's part of the slot, after the program. malloc does not use it. */
static long move_break(ptrdiff_t increment)
{
    static ptrdiff_t used;
    uintptr_t base = round_up((uintptr_t)_end + PAGE_BYTES, BREAK_STEP);
    ptrdiff_t room = (ptrdiff_t)(slot_base() + SLOT_IMAGE_END - base);
    long result = 0;

    if (increment > room - used || increment < -used)
        return -ENOMEM;

    uintptr_t old_break = base + used;
    uintptr_t old_end = round_up(old_break, BREAK_STEP);
    uintptr_t new_end = round_up(old_break + increment, BREAK_STEP);

    if (new_end > old_end)
        result = map(old_end, new_end - old_end, VM_READ | VM_WRITE);
    else if (new_end < old_end)
        result = usys_vmspace_unmap(CAP_SELF_VMSPACE, new_end, old_end - new_end);
    if (result < 0)
        return -ENOMEM;
    used += increment;
    return (long)old_break;
}

void *sbrk(ptrdiff_t increment)
{
    static struct lock lock;

    lock_acquire(&lock);
    long result = move_break(increment);
    lock_release(&lock);
    return (void *)posix_result(result);
}
