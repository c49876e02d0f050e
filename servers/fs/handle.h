/* Handles, each tied to a badge, and the open files that they refer to. Hold the mount's lock. */
#pragma once

#include "mount.h"

/* Handles share one when a child has inherited a descriptor. */
struct open_file {
    uint32_t inode;
    uint32_t flags; /* FS_READ and the like */
    uint32_t references;
    int64_t offset;
    uint64_t secret;        /* 0 until it is shared */
    uint32_t lock;          /* 0, LOCK_SH or LOCK_EX */
    struct open_file *next; /* among the locked ones, or among the spares */
};

struct handle {
    uint64_t id; /* 0 while it is free */
    badge_t owner;
    struct open_file *file;
    struct handle *next; /* among the free ones, or among those that have a turn */
    struct lease *lease; /* NULL unless its owner has given it a page */
    bool keeps_locks;    /* when it is closed */
};

bool handles_prepare(struct handles *handles);

/* Memory for an open file, or NULL; and its return. */
struct open_file *open_file_allocate(struct mount *mount);
void open_file_free(struct mount *mount, struct open_file *file);

/* Gives 0 if handle_add will succeed, or else EMFILE or ENFILE. */
long handle_check_room(const struct mount *mount, badge_t owner);

/* Gives the new handle's id. */
long handle_add(struct mount *mount, badge_t owner, struct open_file *file, bool keeps_locks);

/* Locks the mount that `id` belongs to, whether or not it is a handle. */
struct mount *handle_enter(uint64_t id);

/* Whoever owns it. NULL if there is none. */
struct handle *handle_with_id(struct mount *mount, uint64_t id);

static inline struct handle *handle_find(struct mount *mount, badge_t owner, uint64_t id)
{
    struct handle *handle = handle_with_id(mount, id);

    return handle && handle->owner == owner ? handle : NULL;
}

/* Also releases the owner's locks on the file. */
long handle_close(struct mount *mount, struct handle *handle);

/* The other connection of the same process that was last given a handle; `owner` if none is. */
badge_t handles_heir_of(const struct mount *mount, badge_t owner);

void handles_close_owner(struct mount *mount, badge_t owner);
void handles_close_all(struct mount *mount);
