/* Servers' names: who may take one, who may connect to it, and how long a client waits for it. */
#include <string.h>

#include "authority.h"
#include "reaper.h"
#include "units.h"

/* How long a stranger that is new is thought to be a server on its way, whatever its name. */
#define NEWCOMER_NS (2 * NS_PER_SECOND)

static struct event name_taken;

static long take_name(struct process *caller, const struct procmgr_register *request)
{
    const struct unit *unit = unit_named(request->name);

    if (!caller)
        return -ESRCH;
    if (caller->service[0])
        return -EBUSY;
    if (unit && unit != caller->unit)
        return -EPERM;
    if (table_server(request->name))
        return -EEXIST;
    if (!request->keeps_authority)
        authority_renounce(caller);
    strlcpy(caller->service, request->name, sizeof(caller->service));
    strlcpy(caller->clients, request->clients, sizeof(caller->clients));
    caller->ready = true;
    table_changed();
    event_broadcast(&name_taken);
    return 0;
}

long procmgr_serve_register(struct ipc_request *call, const struct procmgr_register *request,
                            struct ipc_none *reply __unused)
{
    if (!IS_TERMINATED(request->name) || !IS_TERMINATED(request->clients) ||
        !is_valid_name(request->name))
        return -EINVAL;

    lock_acquire(&table_lock);
    reaper_collect(); /* the name's last holder may have died just now */
    long result = take_name(table_caller(call->badge), request);
    lock_release(&table_lock);
    return result;
}

long procmgr_serve_ready(struct ipc_request *call, const struct ipc_none *request __unused,
                         struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    if (caller)
        caller->ready = true;
    table_changed();
    lock_release(&table_lock);
    return 0;
}

static bool is_listed(const char *list, const char *name)
{
    while (*list) {
        size_t length = strcspn(list, " ");
        if (length && length == strlen(name) && memcmp(list, name, length) == 0)
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}

/* A client is known by a name that only it can hold, never by what its parent called it. */
static bool may_connect(const struct process *client, const struct process *server)
{
    return !server->clients[0] || is_listed(server->clients, client->service) ||
           (client->unit && is_listed(server->clients, client->unit->entry->name));
}

struct prospect {
    deadline_t until; /* after this, nobody is expected to register the name */
    long error;       /* and this is why not */
};

static struct prospect prospect_of(const char *name, const struct process *client)
{
    const struct unit *unit = unit_named(name);
    struct prospect best = {DEADLINE_NOW, -ENOENT};

    if (unit && unit_is_coming(unit))
        return (struct prospect){DEADLINE_NEVER, -ENOENT};
    for_each_process(process) {
        if (process->ended || process->ready || process == client ||
            (unit && process->unit != unit))
            continue;
        deadline_t until = DEADLINE_NOW;
        if (strcmp(process->name, name) == 0) {
            until = process->started + READY_SECONDS * NS_PER_SECOND;
            best.error = -ETIMEDOUT;
        } else if (process->parent == client->pid) {
            until = process->started + READY_SECONDS * NS_PER_SECOND;
        } else if (!table_is_within(client, process)) {
            until = process->started + NEWCOMER_NS;
        }
        if (until > best.until)
            best.until = until;
    }
    return best;
}

static long look_up(const char *name, badge_t badge)
{
    /* A stream of newcomers must not keep a client waiting for ever. */
    deadline_t limit = deadline_after(READY_SECONDS * NS_PER_SECOND);

    for (;;) {
        const struct process *client = table_caller(badge);
        const struct process *server = table_server(name);
        if (!client)
            return -ESRCH;
        if (server && !may_connect(client, server))
            return -EACCES;
        if (server)
            return ipc_set_msg_cap(badge_endpoint(badge), 0, server->group, RIGHT_CONNECT);

        struct prospect prospect = prospect_of(name, client);
        deadline_t until = prospect.until < limit ? prospect.until : limit;
        if (until <= clock_now())
            return prospect.error;
        if (table_wait(until) == -ECANCELED)
            return -ECANCELED;
    }
}

long procmgr_serve_lookup(struct ipc_request *call, const struct procmgr_name *request,
                          struct ipc_none *reply __unused)
{
    if (!IS_TERMINATED(request->name) || !is_valid_name(request->name))
        return -ENOENT;

    lock_acquire(&table_lock);
    reaper_collect(); /* never hand out a server that has died */
    long result = look_up(request->name, call->badge);
    lock_release(&table_lock);
    return result;
}

long procmgr_serve_await_name(struct ipc_request *call __unused, const struct procmgr_name *request,
                              struct ipc_none *reply __unused)
{
    long result = 0;

    if (!IS_TERMINATED(request->name) || !is_valid_name(request->name))
        return -EINVAL;
    lock_acquire(&table_lock);
    reaper_collect();
    while (result == 0 && !table_server(request->name))
        result = event_wait(&name_taken, &table_lock, DEADLINE_NEVER);
    lock_release(&table_lock);
    return result;
}
