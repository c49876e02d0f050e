/* fcntl's locks: whose they are, waiting for them, and finding deadlocks. An owner is a badge. */
#include <fcntl.h>

#include "handle.h"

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

static long wait_for_change(struct mount *mount, const struct range *wanted)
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

_Static_assert(RANGES_OWNER_COUNTS >= MAX_ENDPOINTS && 0x1000 % RANGES_OWNER_COUNTS == 0,
               "a badge's locks are counted under its endpoint");

static bool may_gain_lock(const struct ranges *ranges, badge_t owner)
{
    return share_allows_counts(ranges->held, ranges->count, RANGES_MAX, owner, 1);
}

static long apply(struct mount *mount, badge_t owner, const struct fs_lock *request,
                  struct fs_lock *reply)
{
    struct range wanted = {.owner = owner, .start = request->start, .end = request->end};
    uint32_t access = 0;

    if (request->type == F_RDLCK) {
        wanted.type = RANGE_SHARED;
        access = FS_READ;
    } else if (request->type == F_WRLCK) {
        wanted.type = RANGE_EXCLUSIVE;
        access = FS_WRITE;
    } else if (request->type != F_UNLCK || request->command == FS_LOCK_TEST) {
        return -EINVAL;
    }
    /* The handle may be closed during a wait. */
    for (const struct handle *handle; (handle = handle_find(mount, owner, request->handle));) {
        wanted.inode = handle->file->inode;

        const struct range *held = ranges_conflict(&mount->ranges, &wanted, NULL);
        if (request->command == FS_LOCK_TEST) {
            describe(held, reply);
            return 0;
        }
        if ((handle->file->flags & access) != access)
            break;
        if (!held) {
            event_broadcast(&mount->ranges_changed);
            return ranges_set(&mount->ranges, &wanted, may_gain_lock(&mount->ranges, owner));
        }

        long error = request->command == FS_LOCK_WAIT ? wait_for_change(mount, &wanted) : -EAGAIN;
        if (error < 0)
            return error;
    }
    return -EBADF;
}

long fs_serve_lock(struct ipc_request *call, const struct fs_lock *request, struct fs_lock *reply)
{
    if (request->start >= request->end || request->end > FS_LOCK_TO_END ||
        request->command > FS_LOCK_WAIT)
        return -EINVAL;

    struct mount *mount = handle_enter(request->handle);
    return mount_leave(mount, apply(mount, call->badge, request, reply));
}
