#include "lease.h"

#include <stdlib.h>

#include "locking.h"

/* Of one mount. Each takes one of the server's mappings. */
#define MOST_PAGES 128

/* A change adds two locks at most. With this room set aside, a recall cannot fail. */
#define LEASE_LOCKS (2 * FS_LEASE_CHANGES)

struct lease {
    struct lease *next; /* in `mount->leases` */
    const struct handle *handle;
    struct fs_lease *page;
    uint32_t serial; /* so that a slow thread of the client cannot take one lease for another */
};

static long accept_page(struct mount *mount, struct handle *handle, cap_t pmo)
{
    struct map_request request = {.size = PAGE_BYTES, .pmo = pmo, .flags = VM_READ | VM_WRITE};

    if (handle->lease)
        return -EEXIST;
    if (!share_allows(&mount->lease_share, MOST_PAGES, handle->owner, 1))
        return -ENOLCK;

    struct lease *lease = malloc(sizeof(*lease));
    long address = lease ? usys_vmspace_map(CAP_SELF_VMSPACE, &request) : -ENOMEM;
    if (address < 0) {
        free(lease);
        return address;
    }
    *lease = (struct lease){.handle = handle, .page = (struct fs_lease *)address};
    handle->lease = lease;
    share_add(&mount->lease_share, handle->owner, 1);
    return 0;
}

long fs_serve_lease_page(struct ipc_request *call, const struct fs_handle *request,
                         struct ipc_none *reply __unused)
{
    cap_t pmo = ipc_get_msg_cap(badge_endpoint(call->badge), 0);

    if (pmo < 0)
        return pmo == -ENOENT ? -EINVAL : -ENOMEM;

    struct mount *mount = handle_enter(request->handle);
    struct handle *handle = handle_find(mount, call->badge, request->handle);
    long result = handle ? accept_page(mount, handle, pmo) : -EBADF;
    usys_cap_close(pmo);
    return mount_leave(mount, result);
}

void lease_drop_page(struct mount *mount, struct handle *handle)
{
    usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)handle->lease->page, PAGE_BYTES);
    share_add(&mount->lease_share, handle->owner, -1);
    free(handle->lease);
    handle->lease = NULL;
}

bool lease_start(struct mount *mount, struct handle *handle, const struct fs_lock *first)
{
    struct lease *lease = handle->lease;

    if (ranges_any(&mount->ranges, handle->file->inode) ||
        !may_gain_locks(&mount->ranges, handle->owner, LEASE_LOCKS) ||
        !ranges_promise(&mount->ranges, handle->owner, LEASE_LOCKS))
        return false;
    lease->next = mount->leases;
    mount->leases = lease;
    lease->page->changes[0] = (struct fs_lock_change){first->start, first->end, first->type};
    __atomic_store_n(&lease->page->state, (uint64_t)++lease->serial << 32 | 1, __ATOMIC_RELEASE);
    return true;
}

__attribute__((noinline)) static void apply_changes(struct mount *mount, const struct lease *lease,
                                                    uint32_t count)
{
    const struct open_file *file = lease->handle->file;

    for (uint32_t i = 0; i < count && i < FS_LEASE_CHANGES; i++) {
        const volatile struct fs_lock_change *shared = &lease->page->changes[i];
        struct range wanted = {.owner = lease->handle->owner,
                               .start = shared->start,
                               .end = shared->end,
                               .inode = file->inode};

        if (complete_range(&wanted, shared->type) && may_hold(file, &wanted))
            ranges_set_promised(&mount->ranges, &wanted);
    }
}

static void recall(struct mount *mount, struct lease **link)
{
    struct lease *lease = *link;
    uint32_t count = (uint32_t)__atomic_exchange_n(&lease->page->state, 0, __ATOMIC_ACQUIRE);

    *link = lease->next;
    ranges_end_promise(&mount->ranges, lease->handle->owner, LEASE_LOCKS);
    if (count)
        apply_changes(mount, lease, count);
}

void lease_recall(struct mount *mount, uint32_t inode)
{
    struct lease **link = &mount->leases;

    while (*link && (*link)->handle->file->inode != inode)
        link = &(*link)->next;
    if (*link)
        recall(mount, link);
}

void lease_recall_all(struct mount *mount)
{
    while (mount->leases)
        recall(mount, &mount->leases);
}
