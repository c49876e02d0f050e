#include "handle.h"

#include <stdlib.h>

#include "lease.h"
#include "turn.h"
#include "views.h"
#include "whole_lock.h"

/* An id is serial * ID_STEP + place in the table * FS_VOLUMES + volume. */
#define ID_STEP ((uint64_t)MOUNT_HANDLES * FS_VOLUMES)

#define MOST_SPARE_FILES 16

static uint64_t last_serial;

bool handles_prepare(struct handles *handles)
{
    handles->table = malloc(MOUNT_HANDLES * sizeof(*handles->table));
    return handles->table != NULL;
}

struct open_file *open_file_allocate(struct mount *mount)
{
    struct open_file *file = mount->handles.spare_files;

    if (!file)
        return malloc(sizeof(*file));
    mount->handles.spare_files = file->next;
    mount->handles.spare_count--;
    return file;
}

void open_file_free(struct mount *mount, struct open_file *file)
{
    if (mount->handles.spare_count == MOST_SPARE_FILES) {
        free(file);
        return;
    }
    file->next = mount->handles.spare_files;
    mount->handles.spare_files = file;
    mount->handles.spare_count++;
}

long handle_check_room(const struct mount *mount, badge_t owner)
{
    const struct handles *handles = &mount->handles;

    if (share_held(&handles->share, owner) == FS_HANDLES_MAX)
        return -EMFILE;
    return share_allows(&handles->share, MOUNT_HANDLES, owner, 1) ? 0 : -ENFILE;
}

long handle_add(struct mount *mount, badge_t owner, struct open_file *file, bool keeps_locks)
{
    struct handles *handles = &mount->handles;
    struct handle *handle = handles->first_free;
    uint64_t serial = __atomic_add_fetch(&last_serial, 1, __ATOMIC_RELAXED);

    if (handle)
        handles->first_free = handle->next;
    else
        handle = &handles->table[handles->ever_used++];
    share_add(&handles->share, owner, 1);
    file->references++;
    *handle = (struct handle){
        .id = serial * ID_STEP + (handle - handles->table) * FS_VOLUMES + (mount - mounts),
        .owner = owner,
        .file = file,
        .keeps_locks = keeps_locks,
    };
    return (long)handle->id;
}

struct mount *handle_enter(uint64_t id)
{
    struct mount *mount = &mounts[id % FS_VOLUMES];

    __asm__("" : "+r"(mount)); /* or gcc works the address out again at each use */
    lock_acquire(&mount->lock);
    return mount;
}

struct handle *handle_with_id(struct mount *mount, uint64_t id)
{
    uint32_t place = id / FS_VOLUMES % MOUNT_HANDLES;
    struct handle *handle = &mount->handles.table[place];

    return id && place < mount->handles.ever_used && handle->id == id ? handle : NULL;
}

long handle_close(struct mount *mount, struct handle *handle)
{
    struct handles *handles = &mount->handles;
    struct open_file *file = handle->file;
    long lost = mount->views ? view_close(mount, handle) : 0;

    turn_end(mount, handle);
    if (mount->leases)
        lease_recall(mount, file->inode);
    if (handle->lease)
        lease_drop_page(mount, handle);
    if (!handle->keeps_locks)
        ranges_release_file(&mount->ranges, handle->owner, file->inode);
    event_broadcast(&mount->ranges_changed);
    share_add(&handles->share, handle->owner, -1);
    *handle = (struct handle){.next = handles->first_free};
    handles->first_free = handle;
    if (--file->references)
        return lost;
    if (file->lock)
        whole_lock_release(mount, file);

    long result = volume_close(mount->volume, file->inode);
    open_file_free(mount, file);
    return lost ? lost : result;
}

badge_t handles_heir_of(const struct mount *mount, badge_t owner)
{
    const struct handle *newest = NULL;

    for (uint32_t i = 0; i < mount->handles.ever_used; i++) {
        const struct handle *handle = &mount->handles.table[i];

        if (handle->id && handle->owner != owner && badge_pid(handle->owner) == badge_pid(owner) &&
            (!newest || handle->id > newest->id))
            newest = handle;
    }
    return newest ? newest->owner : owner;
}

void handles_close_owner(struct mount *mount, badge_t owner)
{
    struct handles *handles = &mount->handles;

    for (uint32_t i = 0; i < handles->ever_used && share_held(&handles->share, owner); i++) {
        if (handles->table[i].id && handles->table[i].owner == owner)
            handle_close(mount, &handles->table[i]);
    }
    ranges_release_owner(&mount->ranges, owner);
    event_broadcast(&mount->ranges_changed);
}

void handles_close_all(struct mount *mount)
{
    for (uint32_t i = 0; i < mount->handles.ever_used; i++) {
        if (mount->handles.table[i].id)
            handle_close(mount, &mount->handles.table[i]);
    }
    ranges_clear(&mount->ranges);
    event_broadcast(&mount->count_rose);
}
