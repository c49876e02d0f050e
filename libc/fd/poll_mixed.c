/*
 * The thread takes a bell and sleeps on its notification. A server with a board rings the bell,
 * and any other kind is handed the notification.
 */
#include "fd/poll_mixed.h"

#include "fd/bell.h"
#include "fd/boards.h"

static size_t run_length(const struct poll_entry *entries, size_t count)
{
    size_t length = 1;

    while (length < count && entries[length].file->ops == entries[0].file->ops)
        length++;
    return length;
}

static int read_boards(struct poll_entry *entries, size_t count)
{
    int ready = 0;

    for (struct poll_entry *entry = entries; entry < entries + count; entry++) {
        if (!entry->file->ops->board)
            continue;
        if (!board_has(entry->file) && board_join(entry->file) < 0)
            return -ENOMEM;
        entry->revents = (short)(board_ready(entry->file) & (entry->events | POLLERR | POLLHUP));
        ready += entry->revents != 0;
    }
    return ready;
}

static int check(struct poll_entry *entries, size_t count)
{
    int ready = read_boards(entries, count);

    for (size_t at = 0, length = 0; at < count && ready >= 0; at += length) {
        const struct file_ops *ops = entries[at].file->ops;
        length = run_length(entries + at, count - at);
        if (ops->board)
            continue;
        for (size_t i = at; i < at + length; i++)
            entries[i].revents = 0;
        int result = ops->poll(entries + at, length, DEADLINE_NOW);
        ready = result < 0 ? result : ready + result;
    }
    return ready;
}

int poll_arm_kinds(struct poll_entry *entries, size_t count, cap_t notification)
{
    for (size_t at = 0, length = 0; at < count; at += length) {
        const struct file_ops *ops = entries[at].file->ops;
        length = run_length(entries + at, count - at);
        if (ops->board)
            continue;
        int result = ops->poll_arm ? ops->poll_arm(entries + at, length, notification) : -ENOSYS;
        if (result) {
            poll_disarm_kinds(entries, at, notification);
            return result;
        }
    }
    return 0;
}

void poll_disarm_kinds(struct poll_entry *entries, size_t count, cap_t notification)
{
    for (size_t at = 0, length = 0; at < count; at += length) {
        const struct file_ops *ops = entries[at].file->ops;
        length = run_length(entries + at, count - at);
        if (ops->poll_disarm)
            ops->poll_disarm(entries + at, length, notification);
    }
}

/* A file may be in several entries, so each adds to what the bell hears already. */
static int arm_boards(const struct poll_entry *entries, size_t count, int bell)
{
    const struct board_client *armed = NULL;
    uint64_t bit = 1ULL << bell;

    for (const struct poll_entry *entry = entries; entry < entries + count; entry++) {
        struct board_client *client = entry->file->ops->board;
        if (!client || !board_has(entry->file))
            continue;
        if (client != armed && board_arm(client, bell, bell) < 0)
            return -ENOMEM;
        armed = client;

        struct board_slot *slot = &client->board->slots[board_index(entry->file)];
        __atomic_or_fetch(&slot->on_end, bit, __ATOMIC_SEQ_CST);
        if (entry->events & POLLIN)
            __atomic_or_fetch(&slot->on_input, bit, __ATOMIC_SEQ_CST);
        if (entry->events & POLLOUT)
            __atomic_or_fetch(&slot->on_output, bit, __ATOMIC_SEQ_CST);
    }
    return 0;
}

static void disarm_boards(const struct poll_entry *entries, size_t count, int bell)
{
    for (const struct poll_entry *entry = entries; entry < entries + count; entry++) {
        if (entry->file->ops->board)
            board_listen(entry->file->ops->board, board_index(entry->file), bell, 0);
    }
    for (const struct board_client *client = board_clients; client; client = client->next)
        board_disarm(client, bell, bell);
}

/* Gives 0 or more when an entry may be ready, or at the deadline. */
static int sleep_on_bell(struct poll_entry *entries, size_t count, int bell, deadline_t deadline)
{
    cap_t notification = bell_notification(bell);
    int result = notification < 0 ? notification : arm_boards(entries, count, bell);

    if (result == 0)
        result = read_boards(entries, count);
    if (result == 0)
        result = poll_arm_kinds(entries, count, notification);
    if (result == 0) {
        result = boards_sleep(notification, deadline);
        poll_disarm_kinds(entries, count, notification);
    }
    disarm_boards(entries, count, bell);
    return result;
}

int poll_mixed(struct poll_entry *entries, size_t count, deadline_t deadline)
{
    for (;;) {
        deadline_t now = clock_now();

        boards_check_if_stale(now);
        int result = check(entries, count);
        if (result)
            return result;
        if (now >= deadline)
            return boards_check() ? check(entries, count) : 0;

        int bell = bell_take();
        if (bell < 0)
            return bell;
        result = sleep_on_bell(entries, count, bell, deadline);
        bell_return(bell);
        if (result < 0)
            return result;
    }
}
