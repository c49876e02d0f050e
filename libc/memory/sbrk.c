/* sbrk, for programs that bring an allocator of their own. */
#include <unistd.h>

#include <chcore/lock.h>
#include <chcore/posix.h>
#include <chcore/syscall.h>

#include "base/fork.h"
#include "memory/limit.h"

/* The break moves in steps, as each is one of the process's MAX_REGIONS mappings. */
#define BREAK_STEP 0x100000

extern char _end[] __attribute__((visibility("hidden")));

static uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

static long map(uintptr_t address, size_t size)
{
    struct map_request request = {
        .address = address, .size = size, .pmo = PMO_ANONYMOUS, .flags = VM_READ | VM_WRITE};

    return memory_check_limit(size) < 0 ? -ENOMEM : usys_vmspace_map(CAP_SELF_VMSPACE, &request);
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
        result = map(old_end, new_end - old_end);
    else if (new_end < old_end)
        result = usys_vmspace_unmap(CAP_SELF_VMSPACE, new_end, old_end - new_end);
    if (result < 0)
        return -ENOMEM;
    used += increment;
    return (long)old_break;
}

void *sbrk(ptrdiff_t increment)
{
    static struct lock lock ZEROED_BY_FORK;

    lock_acquire(&lock);
    long result = move_break(increment);
    lock_release(&lock);
    return (void *)posix_result(result);
}
