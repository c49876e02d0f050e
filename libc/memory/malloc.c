/*
 * malloc and its relatives, over heap.c. newlib's own allocator needs one contiguous break, and can
 * give back only the top of it.
 */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include <chcore/lock.h>

#include "base/fork.h"
#include "memory/heap.h"
#include "memory/limit.h"
#include "signal/fatal.h"
#include "signal/hold.h"

/* A program may bring its own, and the rest of this file then uses those too. */
#pragma weak malloc
#pragma weak calloc
#pragma weak realloc
#pragma weak aligned_alloc
#pragma weak free

static struct heap heap;
static struct lock heap_lock;

void heap_hold(bool holds)
{
    if (holds)
        lock_acquire(&heap_lock);
    else
        lock_release(&heap_lock);
}

/* A handler may call `open`, which allocates. */
static inline uint32_t heap_enter(void)
{
    uint32_t was_held = signals_hold();

    lock_acquire(&heap_lock);
    return was_held;
}

static inline void heap_leave(uint32_t was_held)
{
    lock_release(&heap_lock);
    signals_release(was_held);
}

void *heap_map(size_t size)
{
    struct map_request request = {.size = size, .pmo = PMO_ANONYMOUS, .flags = VM_READ | VM_WRITE};
    long address =
        memory_check_limit(size) < 0 ? -ENOMEM : usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    return address < 0 ? NULL : (void *)address;
}

void heap_unmap(void *arena, size_t size)
{
    usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)arena, size);
}

static void *or_enomem(void *memory)
{
    if (!memory)
        errno = ENOMEM;
    return memory;
}

static void *allocate(size_t size, bool *zeroed)
{
    uint32_t was_held = heap_enter();
    void *memory = heap_allocate(&heap, size, zeroed);
    heap_leave(was_held);
    return memory;
}

void *malloc(size_t size)
{
    return or_enomem(allocate(size, NULL));
}

void free(void *memory)
{
    if (!memory)
        return;
    uint32_t was_held = heap_enter();
    bool freed = heap_free(&heap, memory);
    heap_leave(was_held);
    if (!freed)
        libc_fatal("free(): the block is not in use, or the heap is corrupt");
}

void *calloc(size_t count, size_t each)
{
    size_t size = 0;
    bool zeroed = false;
    void *memory = __builtin_mul_overflow(count, each, &size) ? NULL : allocate(size, &zeroed);

    /* Fresh pages stay untouched, and so take no frames yet. */
    if (memory && !zeroed)
        memset(memory, 0, size);
    return or_enomem(memory);
}

static bool resize(void *memory, size_t size)
{
    uint32_t was_held = heap_enter();
    bool resized = heap_resize(&heap, memory, size);
    heap_leave(was_held);
    return resized;
}

void *realloc(void *memory, size_t size)
{
    if (!memory)
        return malloc(size);

    size_t old_size = malloc_usable_size(memory);
    bool large = old_size >= HEAP_ARENA_BYTES;
    void *moved = NULL;

    if (large && old_size > SLOT_BYTES) /* as a tag of 0 makes it seem */
        libc_fatal("realloc(): the block is not in use, or the heap is corrupt");
    /*
     * A large block grows with room to spare, or growing by steps would take quadratic time. It
     * shrinks by moving, which frees its arena.
     */
    if (large && size <= old_size && size >= old_size / 2)
        return memory;
    if (!(large && size < old_size) && resize(memory, size))
        return memory;
    if (large && size > old_size && size < old_size + old_size / 4)
        moved = allocate(old_size + old_size / 4, NULL);
    if (!moved)
        moved = allocate(size, NULL);
    if (!moved)
        return size <= old_size ? memory : or_enomem(NULL);
    memcpy(moved, memory, size < old_size ? size : old_size);
    free(memory);
    return moved;
}

size_t malloc_usable_size(void *memory)
{
    return memory ? heap_usable_size(memory) : 0;
}

static bool is_power_of_two(size_t number)
{
    return number && !(number & (number - 1));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment)) {
        errno = EINVAL;
        return NULL;
    }
    uint32_t was_held = heap_enter();
    void *memory =
        heap_allocate_aligned(&heap, alignment < sizeof(void *) ? sizeof(void *) : alignment, size);
    heap_leave(was_held);
    return or_enomem(memory);
}

void *memalign(size_t alignment, size_t size)
{
    return aligned_alloc(alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size)
{
    int errno_before = errno;

    if (alignment < sizeof(void *) || !is_power_of_two(alignment))
        return EINVAL;
    void *memory = aligned_alloc(alignment, size);
    errno = errno_before;
    if (!memory)
        return ENOMEM;
    *result = memory;
    return 0;
}

/* What newlib itself calls. The reent is always this thread's, whose errno is set anyway. */

void *_malloc_r(struct _reent *reent __unused, size_t size)
{
    return malloc(size);
}

void *_calloc_r(struct _reent *reent __unused, size_t count, size_t each)
{
    return calloc(count, each);
}

void _free_r(struct _reent *reent __unused, void *memory)
{
    free(memory);
}

void *_realloc_r(struct _reent *reent __unused, void *memory, size_t size)
{
    return realloc(memory, size);
}

void *_memalign_r(struct _reent *reent __unused, size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

size_t _malloc_usable_size_r(struct _reent *reent __unused, void *memory)
{
    return malloc_usable_size(memory);
}
