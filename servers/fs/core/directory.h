/* The entries of directories, kept in step with the index of names. An entry never moves. */
#pragma once

#include "inode.h"
#include "names.h"

/* A name in a directory, whether or not it exists. It holds no pointer into the cache. */
struct place {
    struct name name;
    struct name_slot slot; /* its offset means something only if `inode` is not 0 */
    uint32_t inode;
    bool is_directory;
};

bool name_is_valid(struct name name);

void directory_find(struct volume *volume, uint32_t directory, struct name name,
                    struct place *place);

/* Makes the place name `inode`. If it was empty, this may give -ENOSPC or -ENOMEM. */
int directory_set(struct volume *volume, const struct place *place, uint32_t inode,
                  bool is_directory);

void directory_clear(struct volume *volume, const struct place *place);

struct buffer *directory_block(struct volume *volume, uint32_t directory, uint64_t offset);

/* The entry that begins `offset` bytes into a block. It is known to lie within the block. */
struct disk_entry *directory_entry(struct volume *volume, struct buffer *buffer, size_t offset);
