#include <ipc/share.h>

static void add_entries(const struct cap_group *server, const uint32_t *held, long sign)
{
    for (uint32_t number = 0; number < server->endpoint_limit; number++) {
        const struct endpoint *end = server->endpoints[number];
        const struct cap_group *holder = end && end->is_server ? end->peer->group : server;
        if (held[number])
            account_add(account_of(holder), RESOURCE_ENTRIES, sign * held[number]);
    }
}

/* The accounts know nothing of servers' tables, so this one is entered in them for a moment. */
bool share_allows(const struct cap_group *server, const struct cap_group *client,
                  const uint32_t held[MAX_ENDPOINTS], uint32_t capacity, uint32_t amount)
{
    capacities[RESOURCE_ENTRIES] = capacity;
    add_entries(server, held, 1);
    bool is_allowed = account_allows(account_of(client), RESOURCE_ENTRIES, amount);
    add_entries(server, held, -1);
    return is_allowed;
}

bool share_allows_connection(const struct cap_group *server, const struct cap_group *client)
{
    static uint32_t held[MAX_ENDPOINTS]; /* too large for the stack, and safe under the lock */

    for (uint32_t number = 0; number < server->endpoint_limit; number++)
        held[number] = server->endpoint_states[number] != ENDPOINT_FREE;
    return share_allows(server, client, held, MAX_ENDPOINTS, 1);
}

long share_charge_memory(struct connection *connection, long bytes)
{
    struct account *account = account_of(connection->client.group);
    size_t before = connection->served_bytes;

    if (bytes < -(long)before || bytes > SLOT_BYTES)
        return -EINVAL;
    size_t after = before + (size_t)bytes;
    long pages = (long)(after / PAGE_BYTES - before / PAGE_BYTES);
    if (pages > 0 && !account_allows(account, RESOURCE_SERVED, (size_t)pages))
        return -ENOMEM;
    account_add(account, RESOURCE_SERVED, pages);
    connection->served_bytes = after;
    return account->rank;
}
