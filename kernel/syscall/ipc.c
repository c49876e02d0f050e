/* Setting up connections and passing capabilities. The calls themselves are in ipc/call.h. */
#include <gate.h>
#include <ipc/connect.h>
#include <ipc/share.h>
#include <object/offer.h>
#include <syscall/syscall.h>

long sys_declare_uses(uint32_t uses)
{
    if (caller()->endpoint_limit)
        return -EBUSY;
    if (uses & ~cpu_offers)
        return uses & ~USES_EVERYTHING ? -EINVAL : -ENOTSUP;
    gate_write_keep_state(caller()->uses = uses, caller()->syscall_page);
    space_changed(caller()->place.space);
    return 0;
}

long sys_ipc_register_server(uintptr_t handler, uint32_t flags)
{
    return connection_register_server(caller(), handler, flags);
}

long sys_ipc_connect(cap_t group, uint32_t flags, uint32_t *endpoint)
{
    struct cap_group *server;
    struct connection *connection;

    TRY(lookup(group, &cap_group_type, RIGHT_CONNECT, &server));
    TRY(user_check(caller(), endpoint, sizeof(*endpoint), true));
    TRY(cap_next_free(&caller()->caps));
    TRY(connection_create(caller(), server, flags, &connection));
    copy_out(caller(), endpoint, &connection->client.number, sizeof(*endpoint));
    return cap_install(&caller()->caps, connection, 0);
}

struct next sys_ipc_wait_closed(badge_t *badge, deadline_t deadline)
{
    OR_ANSWER(user_check(caller(), badge, sizeof(*badge), true));
    return connection_wait_closed(caller(), deadline, badge);
}

static long find_endpoint(uint32_t number, uint32_t position, const struct endpoint **end)
{
    *end = endpoint_of(caller(), number);
    if (!*end)
        return -ENOTCONN;
    return position < IPC_CAP_POSITIONS ? 0 : -EINVAL;
}

long sys_ipc_offer_cap(uint32_t endpoint, uint32_t position, cap_t cap, uint32_t rights)
{
    const struct endpoint *end;
    struct capability copy;

    TRY(find_endpoint(endpoint, position, &end));
    TRY(cap_derive(&caller()->caps, cap, rights, &copy));
    return offer_make(this_cpu->thread, end->peer, position, copy);
}

long sys_ipc_accept_cap(uint32_t endpoint, uint32_t position)
{
    const struct endpoint *end;

    TRY(find_endpoint(endpoint, position, &end));
    return offer_accept(this_cpu->thread, end, position);
}

long sys_ipc_check_share(uint32_t endpoint, const uint32_t *held, uint32_t capacity,
                         uint32_t amount)
{
    static uint32_t copy[MAX_ENDPOINTS]; /* too large for the stack, and safe under the lock */
    const struct endpoint *end = endpoint_of(caller(), endpoint);

    if (!end || !end->is_server)
        return -ENOTCONN;
    TRY(copy_in(caller(), copy, held, sizeof(copy)));
    return share_allows(caller(), end->peer->group, copy, capacity, amount) ? 0 : -EAGAIN;
}

long sys_ipc_charge_memory(uint32_t endpoint, long bytes)
{
    const struct endpoint *end = endpoint_of(caller(), endpoint);

    if (!end || !end->is_server)
        return -ENOTCONN;
    /* A server that is only a job has no claim on its clients, and spends its own share. */
    return share_charge_memory(end->connection, account_of(caller())->rank == RANK_JOB ? 0 : bytes);
}
