#include <ipc/bridge.h>

#define BRIDGE_PAGES 3
#define ENDPOINTS_APART 512

/* The first page of each stride stays empty. Then no address in a gate has a byte 0F in it. */
uintptr_t bridge_address(const struct connection *connection)
{
    uintptr_t number =
        connection->client.group->number * ENDPOINTS_APART + connection->client.number;

    return BRIDGES + number * BRIDGE_STRIDE + PAGE_BYTES;
}

/* The server has the middle page. */
static struct endpoint *owner_of(struct connection *connection, size_t page)
{
    return page == 1 ? &connection->server : &connection->client;
}

void bridge_describe(const struct connection *connection, struct gate_connection *description)
{
    description->client.view = space_number(connection->client.group->place.space);
    description->server.view = space_number(connection->server.group->place.space);
    description->client.bridge = bridge_address(connection);
    description->server.bridge = bridge_address(connection) + PAGE_BYTES;
}

/* The client pays, except for the upper tables, which a space's bridges share. */
static bool map(struct endpoint *end, struct account *payer, uintptr_t address, void *frame)
{
    struct account *own = account_of(end->group);
    uint64_t *root = end->group->place.space->root;

    if (!frame || !account_allows(own, RESOURCE_FRAMES, 2))
        return false;
    end->bridge_space = end->group->place.space;
    table_make(root, LEVEL_ROOT, address, LEVEL_LARGE, own, &(size_t){0});
    if (!account_allows(payer, RESOURCE_FRAMES, 1))
        return false;
    frame_get(frame);
    *table_make(root, LEVEL_ROOT, address, LEVEL_PAGE, payer, &(size_t){0}) =
        physical_of(frame) | vmspace_leaf_bits(end->group->vmspace, VM_EXECUTE) | PTE_OWNED;
    return true;
}

bool bridge_install(struct connection *connection, struct gate_connection *description)
{
    struct account *payer = account_of(connection->client.group);
    uint8_t *client = description->client.bridge_page = frame_alloc(payer, 0);
    uint8_t *server = description->server.bridge_page = frame_alloc(payer, 0);

    /* Others in those spaces are running, so the pages are finished before they are mapped. */
    bridge_describe(connection, description);
    bool is_installed = client && server && gate_write_bridge(description);
    for (size_t page = 0; is_installed && page < BRIDGE_PAGES; page++)
        is_installed =
            map(owner_of(connection, page), payer, bridge_address(connection) + page * PAGE_BYTES,
                page == 1 ? server : client);
    frame_put(client);
    frame_put(server);
    return is_installed;
}

void bridge_remove(struct connection *connection)
{
    uintptr_t start = bridge_address(connection);

    for (size_t page = 0; page < 2; page++) {
        struct endpoint *end = owner_of(connection, page);
        if (!end->bridge_space)
            continue;
        space_changed(end->bridge_space);
        table_unmap(end->bridge_space->root, LEVEL_ROOT, start,
                    start + (size_t)BRIDGE_PAGES * PAGE_BYTES, &(size_t){0});
        end->bridge_space = NULL;
    }
}

enum code_kind bridge_locate(const struct space *space, uintptr_t rip)
{
    if (rip - BRIDGES >= BRIDGES_BYTES)
        return CODE_PLAIN;
    return space->root && table_lookup(space->root, LEVEL_ROOT, rip) ? CODE_GATE : CODE_ASTRAY;
}

bool bridge_is_rightly_mapped(const struct space *space, uintptr_t address, uint64_t entry)
{
    size_t number = (address - BRIDGES) / BRIDGE_STRIDE;
    const struct cap_group *client = cap_groups[number / ENDPOINTS_APART];
    const struct endpoint *end = client ? endpoint_of(client, number % ENDPOINTS_APART) : NULL;

    if (!end || end->is_server || end->connection->carrier != BY_VMFUNC || entry_key(entry))
        return false;
    size_t page = (address - bridge_address(end->connection)) / PAGE_BYTES;
    const struct place *place = &owner_of(end->connection, page)->group->place;
    return page < BRIDGE_PAGES && place->space == space && place->has_view;
}
