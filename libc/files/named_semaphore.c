/*
 * A named semaphore is a file in /tmp that holds its value. The `fs` server changes that in one
 * step and does the waiting, so the name, its removal and a holder's death need nothing more.
 */
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/secret.h>

#include "base/fork.h"
#include "files/object_name.h"
#include "files/served.h"
#include "thread/semaphore.h"

#define PREFIX OBJECT_FOLDER "sem."
#define DRAFT_PREFIX OBJECT_FOLDER ".sem-"
#define DRAFT_DIGITS 16

struct named {
    sem_t semaphore;
    struct named *next;
    ino_t inode;
    int fd;
    unsigned opens;
};

/* POSIX wants one address for a semaphore, however often a process opens it. */
static struct lock opened_lock ZEROED_BY_FORK;
static struct named *opened;

long named_semaphore_add(sem_t *semaphore, int change, deadline_t deadline)
{
    struct file *file = fd_get(((struct named *)semaphore)->fd);
    long result = -EINVAL;

    if (file && is_served_file(file)) {
        const struct served_file *self = (struct served_file *)file;
        struct fs_count request = {self->handle, deadline, change};
        result = served_result(fs_call_count(&self->link->connection, &request, NULL, NULL));
    }
    if (file)
        file_put(file);
    return result;
}

/* The file gets its name only once it has its value. Gives a descriptor, or -1 with errno set. */
static int create(const char *path, mode_t mode, uint32_t value)
{
    char draft[sizeof(DRAFT_PREFIX) + DRAFT_DIGITS] = DRAFT_PREFIX;
    uint64_t unique = secret_word();

    for (int i = 0; i < DRAFT_DIGITS; i++, unique /= 16)
        draft[strlen(DRAFT_PREFIX) + i] = (char)('a' + unique % 16);

    int fd = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return -1;
    bool is_made = write(fd, &value, sizeof(value)) == sizeof(value) && link(draft, path) == 0;
    int error = errno;
    unlink(draft);
    if (!is_made)
        close(fd);
    errno = error;
    return is_made ? fd : -1;
}

static int open_or_create(const char *path, int flags, mode_t mode, unsigned value)
{
    bool must_be_new = flags & O_CREAT && flags & O_EXCL;

    /* Another process may make or remove the name between the two attempts. */
    for (;;) {
        int fd = must_be_new ? -1 : open(path, O_RDWR | O_CLOEXEC);
        if (!must_be_new && (fd >= 0 || errno != ENOENT || !(flags & O_CREAT)))
            return fd;
        if (value > SEM_VALUE_MAX)
            return (int)posix_failure(-EINVAL);
        fd = create(path, mode, value);
        if (fd >= 0 || errno != EEXIST || must_be_new)
            return fd;
    }
}

/* Takes over the descriptor. */
static sem_t *remember(int fd)
{
    struct stat status;
    struct named *added = fstat(fd, &status) < 0 ? NULL : malloc(sizeof(*added));

    if (!added) {
        close(fd);
        return SEM_FAILED;
    }
    lock_acquire(&opened_lock);
    struct named *found = opened;
    while (found && found->inode != status.st_ino)
        found = found->next;
    if (!found) {
        *added = (struct named){{.__is_named = true}, opened, status.st_ino, fd, 0};
        found = opened = added;
    }
    found->opens++;
    lock_release(&opened_lock);
    if (found != added) {
        close(fd);
        free(added);
    }
    return &found->semaphore;
}

sem_t *sem_open(const char *name, int flags, ...)
{
    char path[OBJECT_PATH_BYTES];
    mode_t mode = 0;
    unsigned value = 0;

    if (flags & O_CREAT) {
        va_list arguments;
        va_start(arguments, flags);
        mode = va_arg(arguments, mode_t);
        value = va_arg(arguments, unsigned);
        va_end(arguments);
    }
    if (posix_result(object_path(PREFIX, name, path)) < 0)
        return SEM_FAILED;

    int fd = open_or_create(path, flags, mode, value);
    return fd < 0 ? SEM_FAILED : remember(fd);
}

int sem_close(sem_t *semaphore)
{
    struct named **link = &opened;

    lock_acquire(&opened_lock);
    while (*link && &(*link)->semaphore != semaphore)
        link = &(*link)->next;
    struct named *found = *link;
    bool is_last = found && --found->opens == 0;
    if (is_last)
        *link = found->next;
    lock_release(&opened_lock);
    if (is_last) {
        close(found->fd);
        free(found);
    }
    return found ? 0 : (int)posix_failure(-EINVAL);
}

int sem_unlink(const char *name)
{
    return object_unlink(PREFIX, name);
}
