#include "start/block.h"

#include <string.h>

#include "files/umask.h"

static bool append(struct start_block *block, size_t capacity, const void *bytes, size_t size)
{
    if (size > capacity - block->size)
        return false;
    if (size)
        memcpy((char *)block + block->size, bytes, size);
    block->size += size;
    return true;
}

static bool append_all(struct start_block *block, size_t capacity, char *const list[],
                       uint32_t *count)
{
    for (; list && list[*count]; ++*count) {
        if (!append(block, capacity, list[*count], strlen(list[*count]) + 1))
            return false;
    }
    return true;
}

long start_block_build(struct start_block *block, size_t capacity, const char *directory,
                       char *const argv[], char *const envp[],
                       const struct start_descriptor *descriptors, uint32_t descriptor_count)
{
    if (capacity > START_BLOCK_MAX)
        capacity = START_BLOCK_MAX;
    if (capacity < sizeof(*block))
        return -E2BIG;

    *block = (struct start_block){.size = sizeof(*block),
                                  .creation_mask = creation_mask(),
                                  .descriptor_count = descriptor_count};
    if (!append(block, capacity, descriptors, descriptor_count * sizeof(*descriptors)) ||
        !append(block, capacity, directory, strlen(directory) + 1) ||
        !append_all(block, capacity, argv, &block->argument_count) ||
        !append_all(block, capacity, envp, &block->environment_count))
        return -E2BIG;
    return block->size;
}

bool start_block_is_valid(const struct start_block *block)
{
    const char *end = (const char *)block + block->size;
    uint64_t strings = 0;

    if (block->size > START_BLOCK_MAX || start_block_strings(block) >= end || end[-1] != '\0')
        return false;
    for (const char *text = start_block_strings(block); text < end; text += strlen(text) + 1)
        strings++;
    return strings == 1 + (uint64_t)block->argument_count + block->environment_count;
}
