#include <arch/entry.h>
#include <arch/power.h>
#include <gate.h>
#include <ipc/entries.h>
#include <object/area.h>
#include <uapi/syscall_numbers.h>

static struct gate_end describe_end(const struct endpoint *end, unsigned key)
{
    return (struct gate_end){
        .entry = end->entry,
        .records = area_base(end->group, 0) + AREA_RECORD,
        .syscall_page = end->group->base + SLOT_SYSCALL,
        .stub_number = end->is_server ? SYSCALL_IPC_RETURN : SYSCALL_IPC_CALL + end->number,
        .endpoint = end->number,
        .pkru = gate_pkru(key),
        .keep_registers = end->flags & IPC_KEEP_REGISTERS,
        .ignores_sse_control = !end->group->vmspace->may_use_mxcsr,
    };
}

static struct gate_connection describe(const struct connection *connection, unsigned client_key,
                                       unsigned server_key)
{
    const struct handler_page *page = (void *)(connection->server.group->base + SLOT_HANDLERS);

    return (struct gate_connection){
        .client = describe_end(&connection->client, client_key),
        .server = describe_end(&connection->server, server_key),
        .handler_word = (uintptr_t)&page->handler,
        .badge_word = (uintptr_t)&page->badges[connection->server.number],
        .index_word = FIXED_INDEX + offsetof(struct index_page, thread_offset),
        .busy_result = -EDEADLK,
    };
}

static void discard(void **frame)
{
    if (*frame)
        frame_put(*frame);
    *frame = NULL;
}

static bool map(const struct endpoint *end, void *frame)
{
    return vmspace_put_page(end->group->vmspace, account_of(end->connection->client.group),
                            end->entry, frame, VM_EXECUTE);
}

long entries_create(struct connection *connection)
{
    struct endpoint *client = &connection->client;
    struct endpoint *server = &connection->server;
    struct gate_connection description = describe(connection, 0, 0);

    client->stub = frame_alloc(account_of(client->group), 0);
    server->stub = frame_alloc(account_of(client->group), 0);
    if (!client->stub || !server->stub)
        return -ENOMEM;
    if (!gate_write_stubs(&description, client->stub, server->stub))
        return -ENOEXEC;
    if (!map(client, client->stub) || !map(server, server->stub))
        return -ENOMEM;
    if (!server->group->key)
        return 0;

    long error = entries_write_gates(connection, client->group->key, server->group->key);
    if (!error && entries_use_gates(connection))
        vmspace_flush(server->group->vmspace);
    return error;
}

void entries_remove(struct endpoint *end)
{
    if (cap_group_is_alive(end->group))
        vmspace_drop(end->group->vmspace, end->entry, PAGE_BYTES);
    discard(&end->stub);
}

static struct gate_kernel way_into_kernel(const struct cap_group *group, const char *entry)
{
    return (struct gate_kernel){(uintptr_t)entry, (uint32_t)(group->base >> SLOT_SHIFT)};
}

long entries_write_gates(struct connection *connection, unsigned client_key, unsigned server_key)
{
    struct gate_connection description = describe(connection, client_key, server_key);
    struct gate_kernel kernel = way_into_kernel(connection->server.group, domain_reply_entry);
    void *client = connection->client.gate = client_key ? frame_take(PREPAID, 0) : NULL;
    void *server = connection->server.gate = frame_take(PREPAID, 0);

    if (client ? gate_write_gates(&description, client, server)
               : gate_write_reply(&description, &kernel, server))
        return 0;
    entries_discard_gates(connection);
    return -EAGAIN;
}

void entries_write_specimen(const struct connection *connection, struct gate_pages *pages)
{
    struct gate_connection description =
        describe(connection, connection->client.group->key, connection->server.group->key);

    description.is_specimen = true;
    gate_write_gates(&description, pages->client, pages->server);
}

void entries_discard_gates(struct connection *connection)
{
    discard(&connection->client.gate);
    discard(&connection->server.gate);
}

bool entries_use_gates(struct connection *connection)
{
    if (!connection->server.gate)
        return false;
    connection->carrier = connection->client.gate ? BY_GATES : BY_REPLY_GATE;
    if (connection->client.gate)
        map(&connection->client, connection->client.gate);
    map(&connection->server, connection->server.gate);
    entries_discard_gates(connection); /* the mappings now hold them */
    return true;
}

bool entries_use_stubs(struct connection *connection)
{
    if (connection->carrier == BY_STUBS)
        return false;
    if (connection->carrier == BY_GATES)
        map(&connection->client, connection->client.stub);
    map(&connection->server, connection->server.stub);
    connection->carrier = BY_STUBS;
    return true;
}

long entries_write_domain_syscalls(const struct cap_group *group, unsigned key, void **frame)
{
    struct gate_domain domain = {
        .syscall_page = group->base + SLOT_SYSCALL,
        .own_word = group->base + SLOT_INFO,
        .index_word = FIXED_INDEX,
        .kernel = way_into_kernel(group, domain_syscall_entry),
        .pkru = gate_pkru(key),
    };

    *frame = frame_alloc(account_of(group), 0);
    if (!*frame)
        return -ENOMEM;
    if (gate_write_domain_syscalls(&domain, *frame))
        return 0;
    discard(frame);
    return -EAGAIN;
}

void *entries_ring3_syscalls(void)
{
    static void *frame; /* made for the first process, and shared by all */

    if (!frame) {
        frame = frame_alloc(KERNEL_ACCOUNT, 0);
        assert(frame && gate_write_ring3_syscalls(frame));
    }
    frame_get(frame);
    return frame;
}

static enum code_place locate_in_syscall_page(size_t offset)
{
    if (offset == 0 || offset == SYSCALL_PAGE_RETURN || offset >= SYSCALL_PAGE_END_CALL)
        return PLACE_PLAIN;
    /* An interrupt can come one instruction early: QEMU 7.2 forgets STI's shadow at a VM exit. */
    if (offset == gate_syscall_last_jump())
        return PLACE_GATE;
    return offset == SYSCALL_PAGE_GATE ? PLACE_STUB : PLACE_KERNEL;
}

enum code_place entries_locate(uintptr_t rip, uintptr_t *start)
{
    const struct cap_group *group = cap_group_at(rip);
    uintptr_t page = ALIGN_DOWN(rip, PAGE_BYTES);

    if (rip >= DIRECT_MAP)
        return PLACE_KERNEL;
    if (!group)
        return PLACE_PLAIN;
    *start = page;
    if (page == group->base + SLOT_SYSCALL)
        return group->key ? locate_in_syscall_page(rip - page) : PLACE_PLAIN;

    const struct endpoint *end =
        endpoint_of(group, (page - group->base - SLOT_ENTRIES) / ENTRY_STRIDE);
    if (!end || end->entry != page)
        return PLACE_PLAIN;
    if (end->is_server)
        *start += gate_server_tail();
    if (rip <= *start)
        return PLACE_PLAIN;
    if (end->connection->carrier == BY_GATES)
        return PLACE_GATE;
    if (end->connection->carrier == BY_REPLY_GATE && end->is_server)
        return rip - page > REPLY_GATE ? PLACE_KERNEL : PLACE_STUB;
    return PLACE_STUB;
}
