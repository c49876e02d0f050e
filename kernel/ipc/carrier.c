#include <gate.h>
#include <ipc/bridge.h>
#include <ipc/carrier.h>
#include <object/area.h>
#include <uapi/syscall_numbers.h>

/* A carrier that has pages besides the two entries has `install`, which calls `write` itself. */
static const struct {
    bool (*write)(struct gate_connection *description);
    bool (*install)(struct connection *connection, struct gate_connection *description);
    void (*remove)(struct connection *connection);
    enum code_kind tail; /* of both entries */
} carriers[] = {
    [BY_KERNEL] = {gate_write_stubs, .tail = CODE_STUB},
    [BY_GATE] = {gate_write_gates, .tail = CODE_GATE},
    [BY_VMFUNC] = {gate_write_bridge, bridge_install, bridge_remove, CODE_STUB},
};

enum carrier carrier_between(const struct place *client, const struct place *server)
{
    if (client->space == server->space && client->kind->is_keyed)
        return BY_GATE;
    return client->has_view && server->has_view ? BY_VMFUNC : BY_KERNEL;
}

static bool is_in_ring_0(const struct endpoint *end)
{
    return end->group->place.kind->ring == 0;
}

static struct gate_end describe_end(const struct endpoint *end)
{
    return (struct gate_end){
        .page = end->page,
        .entry = end->entry,
        .records = end->stack - INDEX_BIAS - (is_in_ring_0(end) ? 0 : GS_BIAS),
        .syscall_page = end->group->base + SLOT_SYSCALL,
        .stub_number = SYSCALL_IPC + end->number,
        .endpoint = end->number,
        .pkru = end->group->place.pkru,
        .uses = end->group->uses,
        .keep_registers = end->flags & IPC_KEEP_REGISTERS,
    };
}

static struct gate_connection describe(const struct connection *connection)
{
    const struct handler_page *page = (void *)(connection->server.group->base + SLOT_HANDLERS);

    return (struct gate_connection){
        .client = describe_end(&connection->client),
        .server = describe_end(&connection->server),
        .handler_word = (uintptr_t)&page->handler,
        .badge_word = (uintptr_t)&page->badges[connection->server.number],
        .index_word = is_in_ring_0(&connection->client) ? FIXED_INDEX : 0,
        .busy_result = -EDEADLK,
    };
}

static enum carrier choose(const struct connection *connection)
{
    if (connection->is_closed)
        return BY_KERNEL;
    return carrier_between(&connection->client.group->place, &connection->server.group->place);
}

void carrier_stop(struct connection *connection)
{
    if (carriers[connection->carrier].remove)
        carriers[connection->carrier].remove(connection);
}

static bool write(struct connection *connection, enum carrier carrier)
{
    struct gate_connection description = describe(connection);

    carrier_stop(connection);
    connection->carrier = carrier;
    if (carriers[carrier].install ? !carriers[carrier].install(connection, &description)
                                  : !carriers[carrier].write(&description))
        return carrier != BY_KERNEL && write(connection, BY_KERNEL);
    connection->client.tail = description.client.tail;
    connection->server.tail = description.server.tail;
    return true;
}

long carrier_start(struct connection *connection)
{
    struct account *payer = account_of(connection->client.group);
    struct endpoint *ends[] = {&connection->server, &connection->client}; /* the server's first */

    connection->client.page = frame_alloc(payer, 0);
    connection->server.page = frame_alloc(payer, 0);
    if (!connection->client.page || !connection->server.page)
        return -ENOMEM;
    if (!write(connection, choose(connection)))
        return -ENOEXEC;
    for (size_t i = 0; i < ARRAY_LENGTH(ends); i++)
        if (!vmspace_put_page(ends[i]->group->vmspace, payer, ends[i]->entry, ends[i]->page,
                              VM_EXECUTE))
            return -ENOMEM;
    return 0;
}

bool carrier_refresh(struct connection *connection)
{
    enum carrier carrier = choose(connection);

    if (carrier == BY_KERNEL && connection->carrier == BY_KERNEL)
        return false;
    /* The flush also serializes each CPU, as it must be before it runs code that has changed. */
    space_changed(connection->client.group->place.space);
    space_changed(connection->server.group->place.space);
    return write(connection, carrier);
}

void carrier_write_specimen(const struct connection *connection, struct gate_pages *pages)
{
    struct gate_connection description = describe(connection);

    description.is_specimen = true;
    description.client.page = pages->client;
    description.server.page = pages->server;
    description.client.bridge_page = pages->client_bridge;
    description.server.bridge_page = pages->server_bridge;
    bridge_describe(connection, &description);
    carriers[connection->carrier].write(&description);
}

static enum code_kind locate_in_syscall_gate(size_t offset)
{
    if (offset == 0 || offset == SYSCALL_PAGE_RETURN || offset >= SYSCALL_PAGE_KEEP_STATE)
        return CODE_PLAIN;
    /* An interrupt can come one instruction early: QEMU 7.2 forgets STI's shadow at a VM exit. */
    if (offset == gate_syscall_last_jump)
        return CODE_GATE;
    return offset == SYSCALL_PAGE_GATE ? CODE_STUB : CODE_KERNEL;
}

enum code_kind carrier_locate(const struct cap_group *group, uintptr_t rip, uintptr_t *start)
{
    uintptr_t page = *start = ALIGN_DOWN(rip, PAGE_BYTES);

    if (page == group->base + SLOT_SYSCALL)
        return group->place.kind->ring == 0 ? locate_in_syscall_gate(rip - page) : CODE_PLAIN;

    const struct endpoint *end =
        endpoint_of(group, (page - group->base - SLOT_ENTRIES) / ENTRY_STRIDE);
    if (!end || end->entry != page || rip <= page + end->tail)
        return CODE_PLAIN;
    *start += end->tail;
    return carriers[end->connection->carrier].tail;
}
