/* malloc and its kin, on the heap that procmgr has mapped. The process is too brief to reuse any.
 */
#include <string.h>

#include <chcore/slot.h>

#include "protocol.h"

#define ALIGNMENT 16

void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *old, size_t size);
void __wrap_free(void *block);

static size_t used;

/* The word before a block holds its size. */
void *__wrap_malloc(size_t size)
{
    const struct rewriter_desk *desk = (const void *)(slot_base() + REWRITER_DESK);
    size_t start = used + ALIGNMENT;

    if (start > desk->heap_bytes || size > desk->heap_bytes - start)
        return NULL;
    used = (start + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    size_t *block = (size_t *)(slot_base() + REWRITER_HEAP + start);
    block[-1] = size;
    return block;
}

/* Memory that has never been used is zero. */
void *__wrap_calloc(size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? NULL : __wrap_malloc(size);
}

void *__wrap_realloc(void *old, size_t size)
{
    size_t old_size = old ? ((const size_t *)old)[-1] : 0;
    void *block = __wrap_malloc(size);

    return block && old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

void __wrap_free(void *block)
{
    (void)block;
}
