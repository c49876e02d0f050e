#include "start/block.h"

#include <string.h>

static bool append(struct start_block *block, size_t capacity, const char *text)
{
    size_t size = strlen(text) + 1;

    if (size > capacity - block->size)
        return false;
    memcpy((char *)block + block->size, text, size);
    block->size += size;
    return true;
}

static bool append_all(struct start_block *block, size_t capacity, char *const list[],
                       uint32_t *count)
{
    for (; list && list[*count]; ++*count) {
        if (!append(block, capacity, list[*count]))
            return false;
    }
    return true;
}

long start_block_build(struct start_block *block, size_t capacity, const char *directory,
                       char *const argv[], char *const envp[],
                       const struct fd_description descriptors[START_DESCRIPTORS])
{
    if (capacity > START_BLOCK_MAX)
        capacity = START_BLOCK_MAX;
    if (capacity < sizeof(*block))
        return -E2BIG;

    memset(block, 0, sizeof(*block));
    block->size = offsetof(struct start_block, strings);
    memcpy(block->descriptors, descriptors, sizeof(block->descriptors));
    if (!append(block, capacity, directory) ||
        !append_all(block, capacity, argv, &block->argument_count) ||
        !append_all(block, capacity, envp, &block->environment_count))
        return -E2BIG;
    return block->size;
}

bool start_block_is_valid(const struct start_block *block)
{
    if (block->size <= offsetof(struct start_block, strings) || block->size > START_BLOCK_MAX)
        return false;

    const char *end = (const char *)block + block->size;
    uint64_t strings = 0;

    if (end[-1] != '\0')
        return false;
    for (const char *text = block->strings; text < end; text += strlen(text) + 1)
        strings++;
    return strings == 1 + (uint64_t)block->argument_count + block->environment_count;
}
