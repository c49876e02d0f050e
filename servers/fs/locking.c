/* fcntl's locks: whose they are, waiting for them, and finding deadlocks. An owner is a badge. */
#include "locking.h"

#include "lease.h"

/* On the stack of a thread that waits. */
struct lock_waiter {
    struct lock_waiter *next;
    struct range wanted;
    bool is_visited;
};

/* Whether `wanted` waits, through any chain of waiters, for a lock that `owner` holds. */
static bool waits_for(struct mount *mount, const struct range *wanted, uint64_t owner)
{
    for (const struct range *held = NULL; (held = ranges_conflict(&mount->ranges, wanted, held));) {
        if (held->owner == owner)
            return true;
        for (struct lock_waiter *waiter = mount->waiters; waiter; waiter = waiter->next) {
            if (waiter->wanted.owner != held->owner || waiter->is_visited)
                continue;
            waiter->is_visited = true;
            if (waits_for(mount, &waiter->wanted, owner))
                return true;
        }
    }
    return false;
}

__attribute__((noinline)) static long wait_for_change(struct mount *mount,
                                                      const struct range *wanted)
{
    struct lock_waiter self = {.next = mount->waiters, .wanted = *wanted};
    struct lock_waiter **link = &mount->waiters;

    for (struct lock_waiter *waiter = mount->waiters; waiter; waiter = waiter->next)
        waiter->is_visited = false;
    if (waits_for(mount, wanted, wanted->owner))
        return -EDEADLK;
    mount->waiters = &self;

    long result = event_wait_interruptibly(&mount->ranges_changed, &mount->lock, DEADLINE_NEVER);
    while (*link != &self)
        link = &(*link)->next;
    *link = self.next;
    return result;
}

static void describe(const struct range *held, struct fs_lock *reply)
{
    reply->type = F_UNLCK;
    if (held)
        *reply = (struct fs_lock){
            .start = held->start,
            .end = held->end,
            .type = held->type == RANGE_SHARED ? F_RDLCK : F_WRLCK,
            .pid = badge_pid(held->owner),
        };
}

static long apply(struct mount *mount, struct range *wanted, const struct fs_lock *request,
                  struct fs_lock *reply)
{
    /* The handle may be closed during a wait. */
    for (struct handle *handle; (handle = handle_find(mount, wanted->owner, request->handle));) {
        wanted->inode = handle->file->inode;
        lease_recall(mount, wanted->inode);

        const struct range *held = ranges_conflict(&mount->ranges, wanted, NULL);
        if (request->command == FS_LOCK_TEST) {
            describe(held, reply);
            return 0;
        }
        if (!may_hold(handle->file, wanted))
            break;
        if (handle->lease && wanted->type != RANGE_UNLOCKED && lease_start(mount, handle, request))
            return 0;
        if (!held) {
            event_broadcast(&mount->ranges_changed);
            return ranges_set(&mount->ranges, wanted,
                              may_gain_locks(&mount->ranges, wanted->owner, 1));
        }

        long error = request->command == FS_LOCK_WAIT ? wait_for_change(mount, wanted) : -EAGAIN;
        if (error < 0)
            return error;
    }
    return -EBADF;
}

long fs_serve_lock(struct ipc_request *call, const struct fs_lock *request, struct fs_lock *reply)
{
    struct range wanted = {.owner = call->badge, .start = request->start, .end = request->end};

    if (!complete_range(&wanted, request->type) || request->command > FS_LOCK_WAIT ||
        (request->command == FS_LOCK_TEST && wanted.type == RANGE_UNLOCKED))
        return -EINVAL;

    struct mount *mount = handle_enter(request->handle);
    return mount_leave(mount, apply(mount, &wanted, request, reply));
}

long fs_serve_bequeath_locks(struct ipc_request *call, const struct ipc_none *request __unused,
                             struct ipc_none *reply __unused)
{
    for (struct mount *mount = mounts; mount < mounts + FS_VOLUMES; mount++) {
        lock_acquire(&mount->lock);
        lease_recall_all(mount);
        ranges_hand_over(&mount->ranges, call->badge, handles_heir_of(mount, call->badge));
        mount_leave(mount, 0);
    }
    return 0;
}
