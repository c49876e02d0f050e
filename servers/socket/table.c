#include "table.h"

#include <sys/param.h>

#include <chcore/share.h>

#define HANDLE_MASK 0x7fffffffU
#define SOCKET_BYTES (2L * NET_STREAM_BUFFER_BYTES)
#define SPARE_CREDIT 16 /* sockets */
#define GOLDEN_RATIO_32 0x9e3779b1U

struct lock server_lock;
struct client clients[MAX_ENDPOINTS];
struct socket sockets[NET_SOCKETS_MAX];

static struct account accounts[MAX_ENDPOINTS];
static struct socket *first_free;
static uint32_t ever_used;
static struct share share;

/* The share is counted by endpoint, and an endpoint's number passes for its badge. */
static badge_t badge_of(const struct client *client)
{
    return (badge_t)(client - clients);
}

static void count_entries(struct client *client, int32_t amount)
{
    client->account->sockets += (uint32_t)amount;
    share_add(&share, badge_of(client), amount);
}

static bool pay_for(struct client *client, uint32_t count)
{
    long bytes = ((long)count - client->paid_sockets) * SOCKET_BYTES;

    if (usys_ipc_charge_memory((uint32_t)badge_of(client), bytes) < 0)
        return false;
    client->paid_sockets = count;
    return true;
}

/*
 * A connection that waits in a backlog holds buffers too. A configured server is trusted to accept
 * its connections, so only a job pays for the places.
 */
static bool pays_for_backlog(const struct client *client)
{
    return usys_ipc_charge_memory((uint32_t)badge_of(client), 0) == RANK_JOB;
}

/* Most places are never used, so they may take only a quarter of what the client could pay for. */
static bool may_have_places(struct client *client, uint32_t count)
{
    uint32_t paid = client->paid_sockets;

    if (!share_allows(&share, NET_SOCKETS_MAX, badge_of(client), count))
        return false;
    return !pays_for_backlog(client) || paid >= client->sockets + 4 * count ||
           (pay_for(client, client->sockets + 4 * count) && pay_for(client, paid));
}

/* There are as many accounts as clients, so one is always free. */
static struct account *open_account(uint32_t pid)
{
    struct account *unused = NULL;

    for (struct account *account = accounts; account < accounts + MAX_ENDPOINTS; account++) {
        if (account->clients && account->pid == pid)
            return account;
        if (!account->clients && !unused)
            unused = account;
    }
    *unused = (struct account){.pid = pid}; /* NOLINT(clang-analyzer-core.NullDereference) */
    return unused;
}

struct account *account_of(badge_t badge)
{
    struct client *client = client_of(badge);

    if (!client->account) {
        client->account = open_account(badge_pid(badge));
        client->account->clients++;
    }
    return client->account;
}

void client_forget(struct client *client)
{
    if (client->account)
        client->account->clients--;
    client->account = NULL;
    client->paid_sockets = 0;
}

struct socket *sockets_end(void)
{
    return sockets + ever_used;
}

static struct socket *take_free_socket(void)
{
    struct socket *socket = first_free;

    if (socket) {
        first_free = socket->next_free;
        return socket;
    }
    /* Generations start from the pid, so that handles from before a restart do not fit. */
    socket = &sockets[ever_used];
    socket->handle = process_page()->pid * GOLDEN_RATIO_32 * NET_SOCKETS_MAX + ever_used++;
    return socket;
}

int socket_allocate(badge_t badge, enum net_type type, struct socket **socket)
{
    struct account *account = account_of(badge);
    struct client *client = client_of(badge);

    if (account->sockets >= NET_SOCKETS_PER_PROCESS)
        return -EMFILE;
    if (!share_allows(&share, NET_SOCKETS_MAX, badge, 1))
        return -ENFILE;
    if (client->sockets >= client->paid_sockets && !pay_for(client, client->sockets + 1))
        return -ENOBUFS;
    client->sockets++;
    count_entries(client, 1);

    *socket = take_free_socket();
    **socket = (struct socket){
        .owner = client,
        .handle = ((*socket)->handle + NET_SOCKETS_MAX) & HANDLE_MASK,
        .type = (uint8_t)type,
        .options = {.linger = NET_LINGER_OFF},
    };
    return 0;
}

void socket_free(struct socket *socket)
{
    struct client *client = socket->owner;

    count_entries(client, -1 - socket->backlog);
    client->sockets -= 1 + socket->paid_places;

    /* A client that opens and closes sockets in turn keeps some credit, to save system calls. */
    if (!client->sockets || client->paid_sockets > 2 * client->sockets + SPARE_CREDIT)
        pay_for(client, client->sockets);
    socket->owner = NULL;
    socket->next_free = first_free;
    first_free = socket;
}

uint32_t socket_backlog_allowed(const struct socket *socket)
{
    uint32_t left = MIN(NET_SOCKETS_PER_PROCESS - socket->owner->account->sockets, NET_BACKLOG_MAX);

    while (left && !may_have_places(socket->owner, left))
        left /= 2;
    return MIN(socket->backlog + left, NET_BACKLOG_MAX);
}

/* The charge never shrinks: connections queued under a larger backlog may still be there. */
void socket_charge_backlog(struct socket *socket, uint32_t backlog)
{
    if (backlog <= socket->backlog)
        return;
    count_entries(socket->owner, (int32_t)(backlog - socket->backlog));
    socket->backlog = (uint16_t)backlog;
    if (pays_for_backlog(socket->owner)) {
        socket->owner->sockets += backlog - socket->paid_places;
        socket->paid_places = (uint16_t)backlog;
        pay_for(socket->owner, socket->owner->sockets);
    }
}
