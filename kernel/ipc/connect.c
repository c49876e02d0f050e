#include <ipc/bridge.h>
#include <ipc/connect.h>
#include <ipc/share.h>
#include <mm/heap.h>
#include <object/area.h>
#include <object/offer.h>
#include <object/user_memory.h>
#include <sched/pause.h>
#include <sched/wait.h>

#define BADGE_SERIAL_MASK 0xfffff

static void close_connection(void *object);
static const struct object_type connection_type = {.destroy = close_connection, .is_bound = true};

static struct list closed_connections = LIST_EMPTY(closed_connections);
static uint64_t gate_calls_retired;

long connection_register_server(struct cap_group *group, uintptr_t handler, uint32_t flags)
{
    if (flags & ~(IPC_KEEP_REGISTERS | IPC_REPORT_CLOSED))
        return -EINVAL;
    if (!vmspace_is_code(group->vmspace, handler))
        return -EFAULT;
    if (group->handlers)
        return -EEXIST;
    group->handlers =
        vmspace_new_page(group->vmspace, account_of(group), group->base + SLOT_HANDLERS, VM_READ);
    if (!group->handlers)
        return -ENOMEM;
    group->handlers->handler = handler;
    group->server_flags = flags;
    return 0;
}

/* MAX_ENDPOINTS if there is none. */
static uint32_t find_endpoint(const struct cap_group *group, enum endpoint_state state)
{
    uint32_t number = 0;

    while (number < MAX_ENDPOINTS && group->endpoint_states[number] != state)
        number++;
    return number;
}

static void attach(struct connection *connection, struct endpoint *end, struct cap_group *group,
                   uint32_t flags)
{
    uint32_t number = find_endpoint(group, ENDPOINT_FREE);
    bool is_server = end == &connection->server;

    *end = (struct endpoint){
        .group = object_get(group),
        .peer = is_server ? &connection->client : &connection->server,
        .connection = connection,
        .entry = group->base + SLOT_ENTRIES + (uintptr_t)number * ENTRY_STRIDE,
        .stack = area_base(group, 0) + AREA_RECORD,
        .number = number,
        .link = number + 1,
        .flags = flags,
        .is_server = is_server,
    };
    __atomic_store_n(&group->endpoints[number], end, __ATOMIC_RELEASE);
    group->endpoint_limit = MAX(group->endpoint_limit, number + 1);
    group->endpoint_states[number] = ENDPOINT_IN_USE;
}

static void detach(struct endpoint *end, enum endpoint_state state)
{
    if (cap_group_is_alive(end->group))
        vmspace_drop(end->group->vmspace, end->entry, PAGE_BYTES);
    frame_put(end->page);
    vmspace_adopt_table(end->group->vmspace, end->entry, LEVEL_PAGE);
    area_forget_endpoint(end);
    end->group->endpoints[end->number] = NULL;
    end->group->endpoint_states[end->number] = (uint8_t)state;
    if (state == ENDPOINT_CLOSED)
        wait_wake_all(&end->group->closed_waiters, 0);
    object_put(end->group);
}

static void pause_both_ends(const struct connection *connection)
{
    pause_process(connection->client.group);
    pause_process(connection->server.group);
}

/* Both ends are paused. */
static void dismantle(struct connection *connection, enum endpoint_state server_state)
{
    share_charge_memory(connection, -(long)connection->served_bytes);
    carrier_stop(connection);
    detach(&connection->client, ENDPOINT_FREE);
    detach(&connection->server, server_state);
    heap_free(connection);
}

static uint32_t count_between(const struct cap_group *client, const struct cap_group *server)
{
    uint32_t count = 0;

    for_each_endpoint(end, client)
        count += !end->is_server && end->peer->group == server;
    return count;
}

long connection_create(struct cap_group *client, struct cap_group *server, uint32_t flags,
                       struct connection **created)
{
    static uint64_t serial;

    if (flags & ~IPC_KEEP_REGISTERS)
        return -EINVAL;
    if (!server->handlers)
        return cap_group_is_alive(server) ? -ECONNREFUSED : -EOWNERDEAD;
    if (client == server)
        return -EDEADLK;
    if (find_endpoint(client, ENDPOINT_FREE) == MAX_ENDPOINTS ||
        count_between(client, server) == MAX_CONNECTIONS_TO_SERVER)
        return -EMFILE;
    /* Its other threads could jump into a bridge before there is an entry for that to lead to. */
    if (carrier_between(&client->place, &server->place) == BY_VMFUNC)
        pause_process(client);
    if (!share_allows_connection(server, client))
        return -EAGAIN;
    struct connection *connection = heap_alloc(account_of(client), sizeof(*connection));
    if (!connection)
        return -ENOMEM;

    /* Nothing is replaced, so others may run. A gate can be called as soon as it is mapped. */
    object_init(&connection->object, &connection_type);
    attach(connection, &connection->client, client, flags);
    attach(connection, &connection->server, server, server->server_flags);
    server->handlers->badges[connection->server.number] = (uint64_t)client->pid << 32 |
                                                          (++serial & BADGE_SERIAL_MASK) << 12 |
                                                          connection->server.number;
    long error = carrier_start(connection);
    if (error) {
        pause_both_ends(connection);
        dismantle(connection, ENDPOINT_FREE);
        return error;
    }
    connection->client.is_open = connection->server.is_open = true;
    *created = connection;
    return 0;
}

/* The server's entry counts the calls, in the server's own records, however they came. */
static uint64_t count_calls(const struct connection *connection)
{
    const struct endpoint *end = &connection->server;
    uint64_t calls = connection->calls_retired;

    for_each_thread(thread)
        if (end->group->records[thread->index])
            calls += end->group->records[thread->index]->calls[end->number];
    return MAX(calls, connection->kernel_calls);
}

#define count_gate_calls(connection) (count_calls(connection) - (connection)->kernel_calls)

static void close_connection(void *object)
{
    struct connection *connection = object;

    pause_both_ends(connection);
    gate_calls_retired += count_gate_calls(connection);
    connection->is_closed = true;
    connection->client.is_open = connection->server.is_open = false;
    carrier_refresh(connection);
    list_insert_before(&closed_connections, &connection->in_list);
    wait_cancel_abandoned();
    connection_sweep();
}

void connection_refuse_calls(const struct cap_group *server)
{
    for_each_endpoint(end, server) {
        end->peer->is_open = false;
        if (end->is_server)
            share_charge_memory(end->connection, -(long)end->connection->served_bytes);
    }
}

static bool is_in_use(const struct connection *connection)
{
    const struct endpoint *end = &connection->server;

    for_each_thread(thread) {
        const struct call_record *record = end->group->records[thread->index];
        if (record && record->entered == end->link)
            return true;
    }
    return false;
}

static void release(struct connection *connection)
{
    struct cap_group *server = connection->server.group;
    bool reports = server->handlers && (server->server_flags & IPC_REPORT_CLOSED);

    pause_both_ends(connection);
    server->calls_retired += count_calls(connection);
    list_remove(&connection->in_list);
    for_each_thread(thread)
        offers_withdraw(thread, connection);
    dismantle(connection, reports ? ENDPOINT_CLOSED : ENDPOINT_FREE);
}

void connection_sweep(void)
{
    struct connection *connection;

    area_sweep_remains();
    list_for_each(connection, &closed_connections, in_list)
        if (!is_in_use(connection))
            release(connection);
}

struct next connection_wait_closed(struct cap_group *server, deadline_t deadline, badge_t *badge)
{
    if (!(server->server_flags & IPC_REPORT_CLOSED))
        return answer(-EINVAL);
    uint32_t number = find_endpoint(server, ENDPOINT_REPORTED);
    if (number < MAX_ENDPOINTS)
        server->endpoint_states[number] = ENDPOINT_FREE;

    number = find_endpoint(server, ENDPOINT_CLOSED);
    if (number == MAX_ENDPOINTS)
        return wait_on(&server->closed_waiters, deadline, WAIT_CANCELLABLE | WAIT_THEN_RETRY);
    server->endpoint_states[number] = ENDPOINT_REPORTED;
    return answer(copy_out(server, badge, &server->handlers->badges[number], sizeof(*badge)));
}

bool connection_lingers(const struct cap_group *server, uint32_t pid)
{
    for (uint32_t number = 0; server->handlers && number < server->endpoint_limit; number++) {
        const struct endpoint *end = server->endpoints[number];
        if ((end ? end->is_server : server->endpoint_states[number] != ENDPOINT_FREE) &&
            badge_pid(server->handlers->badges[number]) == pid)
            return true;
    }
    return false;
}

void connection_describe(const struct connection *connection, struct connection_info *info)
{
    const struct endpoint *server = &connection->server;

    memset(info, 0, sizeof(*info));
    info->client_pid = connection->client.group->pid;
    info->server_pid = server->group->pid;
    info->is_gate = connection->carrier != BY_KERNEL;
    info->carrier = connection->carrier;
    info->bridge = bridge_address(connection);
    info->client_flags = connection->client.flags;
    info->server_flags = server->flags;
    info->client_uses = connection->client.group->uses;
    info->server_uses = server->group->uses;
    info->gate_calls = count_gate_calls(connection);
    info->kernel_calls = connection->kernel_calls;
    info->client_entry = connection->client.entry;
    info->server_entry = server->entry;
}

uint64_t connection_calls_served(const struct cap_group *server)
{
    uint64_t calls = server->calls_retired;

    for_each_endpoint(end, server)
        calls += end->is_server ? count_calls(end->connection) : 0;
    return calls;
}

uint64_t connection_gate_calls(void)
{
    uint64_t calls = gate_calls_retired;

    for_each_process(client)
        for_each_endpoint(end, client)
            if (!end->is_server && !end->connection->is_closed)
                calls += count_gate_calls(end->connection);
    return calls;
}
