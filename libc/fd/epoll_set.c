/* Making an epoll, and changing what it watches. */
#include <fcntl.h>
#include <stdlib.h>

#include "fd/bell.h"
#include "fd/epoll.h"
#include "fd/table.h"
#include "fd/watches.h"

#define MODES (EPOLLET | EPOLLONESHOT | EPOLLEXCLUSIVE)
#define EXCLUSIVE_EVENTS (EPOLLIN | EPOLLOUT | EPOLLERR | EPOLLHUP | EPOLLET | EPOLLEXCLUSIVE)
#define MOST_NESTING 4

_Static_assert(EPOLL_CLOEXEC == O_CLOEXEC && EPOLLRDHUP == POLLRDHUP, "these are passed on");

struct lock epoll_lock;

static struct epoll *epolls[BOARD_BELLS];

/* A file may be watched under several descriptors, and the bell hears what any of them wants. */
void watch_listen(const struct watch *watch)
{
    const struct board_client *client = watch->file->ops->board;
    const struct watch *other;
    uint32_t events = 0;

    if (!client)
        return;
    uint32_t slot = board_index(watch->file);
    LIST_FOREACH(other, epoll_bucket(watch->epoll, slot), in_bucket)
    {
        if (other->file->ops->board == client && board_index(other->file) == slot)
            events |= other->wanted;
    }
    board_listen(client, slot, watch->epoll->bell, events);
}

/* The file may be ready already, and a thread that waits may have to arm something more. */
static void activate(struct watch *watch)
{
    watch_listen(watch);
    watch_enqueue(watch);
    bells_ring(watch->epoll->sleepers);
}

static void attach(struct watch *watch, struct file *file)
{
    struct epoll *epoll = watch->epoll;
    const struct board_client *client = file->ops->board;
    struct watch_list *list = client ? epoll_bucket(epoll, board_index(file)) : &epoll->unposted;

    watch->file = file;
    watch->next_of_file = file->watches;
    file->watches = watch;
    LIST_INSERT_HEAD(list, watch, in_bucket);
    epoll->board_set |= client ? client->bit : 0;
    activate(watch);
}

static void detach(struct watch *watch)
{
    struct watch **link = &watch->file->watches;

    watch_dequeue(watch);
    LIST_REMOVE(watch, in_bucket);
    watch_listen(watch);
    while (*link != watch)
        link = &(*link)->next_of_file;
    /* This comes last, since a file without watches is closed without taking the lock. */
    __atomic_store_n(link, watch->next_of_file, __ATOMIC_RELEASE);
}

static void remove_watch(struct watch *watch)
{
    detach(watch);
    free(watch);
}

static void remove_all(struct watch_list *list)
{
    for (struct watch *watch = LIST_FIRST(list), *next; watch; watch = next) {
        next = LIST_NEXT(watch, in_bucket);
        remove_watch(watch);
    }
}

void watches_forget(struct file *file)
{
    lock_acquire(&epoll_lock);
    for (struct watch *watch = file->watches, *next; watch; watch = next) {
        next = watch->next_of_file;
        remove_watch(watch);
    }
    lock_release(&epoll_lock);
}

uint64_t watches_after_fork(void)
{
    uint64_t bells = 0;

    epoll_lock = (struct lock){0};
    for (int bell = 0; bell < BOARD_BELLS; bell++) {
        if (!epolls[bell])
            continue;
        epolls[bell]->bell_has_sleeper = false;
        epolls[bell]->sleepers = 0;
        epolls[bell]->armings = NULL;
        bells |= 1ULL << bell;
    }
    return bells;
}

int watches_move(struct file *from, struct file *to)
{
    int result = to->ops->board ? board_join(to) : 0;

    while (result == 0 && from->watches) {
        struct watch *watch = from->watches;
        detach(watch);
        attach(watch, to);
    }
    return result;
}

static int epoll_close(struct file *file)
{
    struct epoll *epoll = (struct epoll *)file;

    lock_acquire(&epoll_lock);
    remove_all(&epoll->unposted);
    for (size_t i = 0; i < EPOLL_BUCKETS; i++)
        remove_all(&epoll->buckets[i]);
    epolls[epoll->bell] = NULL;
    lock_release(&epoll_lock);
    bell_return(epoll->bell);
    free(epoll);
    return 0;
}

static int epoll_fstat(struct file *file __unused, struct stat *status)
{
    status->st_mode = S_IRUSR | S_IWUSR;
    status->st_nlink = 1;
    return 0;
}

const struct file_ops epoll_ops = {
    .close = epoll_close,
    .fstat = epoll_fstat,
    .poll = epoll_poll,
    .poll_arm = epoll_poll_arm,
    .poll_disarm = epoll_poll_disarm,
};

int epoll_new(struct epoll **result)
{
    int bell = bell_take();
    if (bell < 0)
        return -EMFILE;

    struct epoll *epoll = calloc(1, sizeof(*epoll));
    if (!epoll) {
        bell_return(bell);
        return -ENOMEM;
    }
    file_init(&epoll->file, &epoll_ops, O_RDWR);
    TAILQ_INIT(&epoll->queue);
    epoll->bell = bell;
    *result = epolls[bell] = epoll;
    return 0;
}

int epoll_create1(int flags)
{
    struct epoll *epoll = NULL;
    int error = flags & ~EPOLL_CLOEXEC ? -EINVAL : epoll_new(&epoll);

    return (int)posix_result(error ? error : fd_install(&epoll->file, flags));
}

int epoll_create(int size)
{
    return size > 0 ? epoll_create1(0) : (int)posix_failure(-EINVAL);
}

/* Whether `file` is an epoll that leads back to `outer`, or to too many others in a row. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static bool nests_badly(const struct file *file, const struct epoll *outer, int depth)
{
    const struct epoll *inner = (const struct epoll *)file;
    const struct watch *watch;

    if (file->ops != &epoll_ops)
        return false;
    if (inner == outer || depth > MOST_NESTING)
        return true;
    LIST_FOREACH(watch, &inner->unposted, in_bucket)
    {
        if (nests_badly(watch->file, outer, depth + 1))
            return true;
    }
    return false;
}

static void set_event(struct watch *watch, const struct epoll_event *event)
{
    watch->wanted = (event->events & (BOARD_EVENTS | POLLPRI)) | POLLERR | POLLHUP;
    watch->modes = event->events & MODES;
    watch->data = event->data;
}

int watch_add(struct epoll *epoll, int fd, struct file *file, const struct epoll_event *event)
{
    if (event->events & EPOLLEXCLUSIVE &&
        (event->events & ~EXCLUSIVE_EVENTS || file->ops == &epoll_ops))
        return -EINVAL;
    if (nests_badly(file, epoll, 1))
        return -ELOOP;

    struct watch *watch = malloc(sizeof(*watch));
    if (!watch)
        return -ENOMEM;
    *watch = (struct watch){.epoll = epoll, .fd = fd};
    set_event(watch, event);
    attach(watch, file);
    return 0;
}

struct watch *watch_find(const struct epoll *epoll, int fd, const struct file *file)
{
    struct watch *watch = file->watches;

    while (watch && (watch->epoll != epoll || watch->fd != fd))
        watch = watch->next_of_file;
    return watch;
}

static int change(struct epoll *epoll, int operation, int fd, struct file *file,
                  const struct epoll_event *event)
{
    struct watch *watch = watch_find(epoll, fd, file);

    if (operation == EPOLL_CTL_ADD)
        return watch ? -EEXIST : watch_add(epoll, fd, file, event);
    if (!watch)
        return -ENOENT;
    if (operation == EPOLL_CTL_DEL) {
        remove_watch(watch);
        return 0;
    }
    if ((event->events | watch->modes) & EPOLLEXCLUSIVE)
        return -EINVAL;
    set_event(watch, event);
    activate(watch);
    return 0;
}

static int control(struct file *epoll, int operation, int fd, struct file *file,
                   const struct epoll_event *event)
{
    if (!file->ops->poll)
        return -EPERM;
    if (epoll->ops != &epoll_ops || epoll == file || operation < EPOLL_CTL_ADD ||
        operation > EPOLL_CTL_MOD)
        return -EINVAL;
    if (!event && operation != EPOLL_CTL_DEL)
        return -EFAULT;
    if (file->ops->board && board_join(file) < 0)
        return -ENOMEM;
    lock_acquire(&epoll_lock);
    int result = change((struct epoll *)epoll, operation, fd, file, event);
    lock_release(&epoll_lock);
    return result;
}

int epoll_ctl(int epoll, int operation, int fd, struct epoll_event *event)
{
    struct file *outer = fd_get(epoll);
    struct file *file = fd_get(fd);
    int result = outer && file ? control(outer, operation, fd, file, event) : -EBADF;

    if (file)
        file_put(file);
    if (outer)
        file_put(outer);
    return (int)posix_result(result);
}
