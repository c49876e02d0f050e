/*
 * posix_spawn. With no fork, the file actions are worked out in the parent, as a list of which of
 * its descriptors stands behind each of the child's.
 */
#include <spawn.h>

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/process.h>
#include <chcore/start.h>

#include "files/by_name.h"
#include "files/descriptor_name.h"

#define MAX_ACTIONS 32
/* There is one user, so POSIX_SPAWN_RESETIDS asks for what every child gets. */
#define KNOWN_FLAGS \
    (POSIX_SPAWN_RESETIDS | POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK)

enum action_kind {
    ACTION_OPEN,
    ACTION_DUP,
    ACTION_CLOSE,
};

struct action {
    enum action_kind kind;
    int fd;
    int source;
    int flags;
    mode_t mode;
    char *path;
};

/* NOLINTBEGIN(bugprone-reserved-identifier): <spawn.h> names these two */
struct __posix_spawn_file_actions {
    size_t count;
    struct action actions[MAX_ACTIONS];
};

struct __posix_spawnattr {
    short flags;
    uint32_t process_group;
    sigset_t mask;
    sigset_t defaults;
};
/* NOLINTEND(bugprone-reserved-identifier) */

int posix_spawn_file_actions_init(posix_spawn_file_actions_t *actions)
{
    *actions = calloc(1, sizeof(**actions));
    return *actions ? 0 : ENOMEM;
}

int posix_spawn_file_actions_destroy(posix_spawn_file_actions_t *actions)
{
    for (size_t i = 0; i < (*actions)->count; i++)
        free((*actions)->actions[i].path);
    free(*actions);
    return 0;
}

static int add_action(posix_spawn_file_actions_t list, struct action action, const char *path)
{
    if (action.fd < 0 || action.fd >= FD_MAX || action.source < 0 || action.source >= FD_MAX)
        return EBADF;
    if (list->count == MAX_ACTIONS)
        return ENOMEM;
    action.path = path ? strdup(path) : NULL;
    if (path && !action.path)
        return ENOMEM;
    list->actions[list->count++] = action;
    return 0;
}

int posix_spawn_file_actions_addopen(posix_spawn_file_actions_t *actions, int fd, const char *path,
                                     int flags, mode_t mode)
{
    struct action action = {.kind = ACTION_OPEN, .fd = fd, .flags = flags, .mode = mode};
    return add_action(*actions, action, path);
}

int posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int source, int fd)
{
    return add_action(*actions, (struct action){.kind = ACTION_DUP, .fd = fd, .source = source},
                      NULL);
}

int posix_spawn_file_actions_addclose(posix_spawn_file_actions_t *actions, int fd)
{
    return add_action(*actions, (struct action){.kind = ACTION_CLOSE, .fd = fd}, NULL);
}

int posix_spawnattr_init(posix_spawnattr_t *attributes)
{
    *attributes = calloc(1, sizeof(**attributes));
    return *attributes ? 0 : ENOMEM;
}

int posix_spawnattr_destroy(posix_spawnattr_t *attributes)
{
    free(*attributes);
    return 0;
}

int posix_spawnattr_getflags(const posix_spawnattr_t *attributes, short *flags)
{
    *flags = (*attributes)->flags;
    return 0;
}

int posix_spawnattr_setflags(posix_spawnattr_t *attributes, short flags)
{
    if (flags & ~KNOWN_FLAGS)
        return EINVAL;
    (*attributes)->flags = flags;
    return 0;
}

int posix_spawnattr_getpgroup(const posix_spawnattr_t *attributes, pid_t *group)
{
    *group = (pid_t)(*attributes)->process_group;
    return 0;
}

int posix_spawnattr_setpgroup(posix_spawnattr_t *attributes, pid_t group)
{
    if (group < 0)
        return EINVAL;
    (*attributes)->process_group = (uint32_t)group;
    return 0;
}

int posix_spawnattr_getsigmask(const posix_spawnattr_t *attributes, sigset_t *mask)
{
    *mask = (*attributes)->mask;
    return 0;
}

int posix_spawnattr_setsigmask(posix_spawnattr_t *attributes, const sigset_t *mask)
{
    (*attributes)->mask = *mask;
    return 0;
}

int posix_spawnattr_getsigdefault(const posix_spawnattr_t *attributes, sigset_t *defaults)
{
    *defaults = (*attributes)->defaults;
    return 0;
}

int posix_spawnattr_setsigdefault(posix_spawnattr_t *attributes, const sigset_t *defaults)
{
    (*attributes)->defaults = *defaults;
    return 0;
}

static void apply(posix_spawnattr_t attributes, struct spawn_options *options)
{
    if (attributes->flags & POSIX_SPAWN_SETPGROUP)
        options->process_group = &attributes->process_group;
    if (attributes->flags & POSIX_SPAWN_SETSIGMASK)
        options->signal_mask = &attributes->mask;
    if (attributes->flags & POSIX_SPAWN_SETSIGDEF)
        options->default_signals = attributes->defaults;
}

struct plan {
    struct spawn_fd changes[MAX_ACTIONS];
    size_t change_count;
    int opened[MAX_ACTIONS];
    size_t opened_count;
};

static struct spawn_fd *find_change(struct plan *plan, int fd)
{
    for (size_t i = 0; i < plan->change_count; i++)
        if (plan->changes[i].child == fd)
            return &plan->changes[i];
    return NULL;
}

/* Such a descriptor is not the program's, so for the child its number is not open. */
static bool was_opened(const struct plan *plan, int fd)
{
    for (size_t i = 0; i < plan->opened_count; i++)
        if (plan->opened[i] == fd)
            return true;
    return false;
}

static int plan_action(struct plan *plan, const struct action *action)
{
    /* A path such as /dev/stdout means the child's descriptor, after the actions so far. */
    int source = action->kind == ACTION_OPEN ? descriptor_number(action->path) : action->source;
    int parent = -1;

    if (action->kind == ACTION_OPEN && source < 0) {
        parent = open_for_child(action->path, action->flags, action->mode);
        if (parent < 0)
            return -parent;
        plan->opened[plan->opened_count++] = parent;
    } else if (action->kind != ACTION_CLOSE) {
        const struct spawn_fd *earlier = find_change(plan, source);
        parent = earlier ? earlier->parent : source;
        if (fcntl(parent, F_GETFD) < 0 || (!earlier && was_opened(plan, parent)))
            return EBADF;
    }
    struct spawn_fd *change = find_change(plan, action->fd);
    if (!change)
        change = &plan->changes[plan->change_count++];
    *change = (struct spawn_fd){.child = action->fd, .parent = parent};
    return 0;
}

static int spawn(pid_t *pid, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, struct spawn_options options)
{
    struct plan plan = {0};
    int error = 0;

    for (size_t i = 0; actions && i < (*actions)->count && !error; i++)
        error = plan_action(&plan, &(*actions)->actions[i]);
    if (attributes)
        apply(*attributes, &options);
    options.fds = plan.changes;
    options.fd_count = plan.change_count;

    long result = error ? -error : process_spawn(&options, NULL);
    if (result > 0 && pid)
        *pid = (pid_t)result;
    for (size_t i = 0; i < plan.opened_count; i++)
        close(plan.opened[i]);
    return result == -EISDIR ? EACCES : result < 0 ? (int)-result : 0;
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
    struct spawn_options options = {
        .program = file, .search = getenv("PATH"), .argv = argv, .envp = envp};

    return spawn(pid, actions, attributes, options);
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
    struct spawn_options options = {.program = path, .search = ".", .argv = argv, .envp = envp};

    return spawn(pid, actions, attributes, options);
}
