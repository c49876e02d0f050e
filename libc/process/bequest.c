#include "process/bequest.h"

#include <unistd.h>

#include <chcore/clock.h>

#include "fd/table.h"
#include "fd/watches.h"
#include "ipc/procmgr.h"
#include "terminal/watch.h"

/* Only a program built without this library takes so long: it never says that it has its files. */
#define INHERIT_NS (30 * NS_PER_SECOND)

/* The first entry that has this file. */
static uint32_t find(const struct bequest *bequest, const struct file *file)
{
    uint32_t at = 0;

    while (bequest->files[at] != file)
        at++;
    return at;
}

/* Takes over the reference to `file`. */
static int add(struct bequest *bequest, int fd, struct file *file)
{
    struct start_descriptor *entry = &bequest->descriptors[bequest->count];

    bequest->files[bequest->count++] = file;
    entry->fd = fd;
    *entry = (struct start_descriptor){fd, bequest->descriptors[find(bequest, file)].fd, {0}};
    if (entry->same_as != fd)
        return 0;

    int result = fd_export(file, &entry->description);
    bequest->needs_servers |= fd_kind_has_server(entry->description.kind);
    return result;
}

static bool is_changed(int fd, const struct spawn_fd *changes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (changes[i].child == fd)
            return true;
    return false;
}

long bequest_prepare(struct bequest *bequest, const struct spawn_fd *changes, size_t change_count)
{
    struct file *file = NULL;
    bool closes = false;
    int result = 0;

    bequest->count = 0;
    bequest->needs_servers = bequest->is_for_exec = false;
    for (size_t i = 0; i < change_count && result == 0; i++) {
        int fd = changes[i].child;
        if ((unsigned)fd >= FD_MAX)
            return -EBADF;
        if (changes[i].parent < 0 || is_changed(fd, changes + i + 1, change_count - i - 1))
            continue;
        file = fd_get(changes[i].parent);
        result = file ? add(bequest, fd, file) : -EBADF;
    }
    for (int fd = 0; result == 0 && (fd = fd_next_open(fd, &file, &closes)) >= 0; fd++) {
        /* Or no program with an epoll open could call system(). */
        bool stays_behind = !file->ops->export && fd > STDERR_FILENO;
        if (closes || stays_behind || is_changed(fd, changes, change_count))
            file_put(file);
        else
            result = add(bequest, fd, file);
    }
    return result;
}

long bequest_prepare_fork(struct bequest *bequest)
{
    struct file *file = NULL;
    bool closes = false;

    bequest->count = 0;
    bequest->needs_servers = false;
    for (int fd = 0; (fd = fd_next_open(fd, &file, &closes)) >= 0; fd++) {
        bequest->closes_on_exec[bequest->count] = closes;
        int result = add(bequest, fd, file);
        if (result < 0 && file->ops->export)
            return result;
    }
    return 0;
}

/* The copy of the parent's file is left where it lies, since closing it would call its server. */
static int take_over(const struct start_descriptor *entry, struct file *parents, struct file **own)
{
    if (entry->same_as != entry->fd) {
        *own = fd_get(entry->same_as);
        return 0;
    }
    if (!parents->ops->export) {
        parents->references = 1;
        *own = parents;
        return 0;
    }

    int result = fd_import(&entry->description, own);
    return result == 0 && parents->watches ? watches_move(parents, *own) : result;
}

int bequest_take_over(struct bequest *bequest)
{
    fd_forget_all();
    console_watch_after_fork();
    for (uint32_t i = 0; i < bequest->count; i++) {
        struct file *file = NULL;
        int result = take_over(&bequest->descriptors[i], bequest->files[i], &file);
        if (result < 0)
            return result;
        fd_replace(bequest->descriptors[i].fd, file, bequest->closes_on_exec[i]);
    }
    bequest->count = 0;
    return bequest->needs_servers ? (int)PROCMGR_CALL(inherited, NULL, NULL, NULL) : 0;
}

void bequest_await(const struct bequest *bequest, uint32_t child)
{
    struct procmgr_wait request = {deadline_after(INHERIT_NS), child, 0};

    while (bequest->needs_servers && PROCMGR_CALL(await_inherited, &request, NULL, NULL) == -EINTR)
        continue;
}

void bequest_release(const struct bequest *bequest)
{
    for (uint32_t i = 0; i < bequest->count; i++)
        file_put(bequest->files[i]);
}
