#include "turn.h"

struct handle *turn_holder(const struct mount *mount, uint32_t inode)
{
    struct handle *holder = mount->turns;

    while (holder && holder->file->inode != inode)
        holder = holder->next;
    return holder;
}

long turn_wait(struct mount *mount)
{
    return event_wait(&mount->turn_ended, &mount->lock, DEADLINE_NEVER);
}

void turn_take(struct mount *mount, struct handle *handle)
{
    if (turn_holder(mount, handle->file->inode))
        return;
    handle->next = mount->turns;
    mount->turns = handle;
}

void turn_end(struct mount *mount, const struct handle *handle)
{
    for (struct handle **link = &mount->turns; *link; link = &(*link)->next) {
        if (*link == handle) {
            *link = handle->next;
            event_broadcast(&mount->turn_ended);
            return;
        }
    }
}
