#include "table.h"

#include <sys/param.h>

#include <chcore/share.h>

#define HANDLE_MASK 0x7fffffffU
#define SOCKET_BYTES (2L * NET_STREAM_BUFFER_BYTES)
#define SPARE_CREDIT 16 /* sockets */
#define GOLDEN_RATIO_32 0x9e3779b1U

struct lock server_lock;
struct account accounts[MAX_ENDPOINTS];
struct client clients[MAX_ENDPOINTS];
struct socket sockets[NET_SOCKETS_MAX];
struct hold holds[NET_SOCKETS_MAX];

static struct socket *free_sockets;
static struct hold *free_holds;
static uint32_t sockets_used;
static uint32_t holds_used;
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
    board_drop(&client->tie, badge_of(client));
}

struct socket *sockets_end(void)
{
    return sockets + sockets_used;
}

struct hold *holds_end(void)
{
    return holds + holds_used;
}

static struct hold *take_free_hold(void)
{
    struct hold *hold = free_holds;

    if (hold) {
        free_holds = hold->next;
        return hold;
    }
    /* Generations start from the pid, so that handles from before a restart do not fit. */
    hold = &holds[holds_used];
    hold->handle = process_page()->pid * GOLDEN_RATIO_32 * NET_SOCKETS_MAX + holds_used++;
    return hold;
}

/* Every socket has a hold, so one is free whenever a hold is. */
static struct socket *take_free_socket(void)
{
    struct socket *socket = free_sockets;

    if (socket) {
        free_sockets = socket->next_free;
        return socket;
    }
    socket = &sockets[sockets_used];
    socket->index = (uint16_t)sockets_used++;
    return socket;
}

static inline int charge_for_hold(badge_t badge)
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
    return 0;
}

static inline struct hold *give_hold(struct client *client, struct socket *socket)
{
    struct hold *hold = take_free_hold();

    *hold = (struct hold){
        .owner = client,
        .socket = socket,
        .next = socket->holds,
        .handle = (hold->handle + NET_SOCKETS_MAX) & HANDLE_MASK,
    };
    socket->holds = hold;
    if (client->tie.board)
        hold_start_posting(hold);
    return hold;
}

void hold_start_posting(const struct hold *hold)
{
    board_post(&hold->owner->tie, hold->handle, hold->socket->ready, 0);
}

int hold_add(badge_t badge, struct socket *socket, struct hold **hold)
{
    int error = charge_for_hold(badge);

    if (!error)
        *hold = give_hold(client_of(badge), socket);
    return error;
}

int hold_new_socket(badge_t badge, enum net_type type, struct hold **hold)
{
    int error = charge_for_hold(badge);

    if (error)
        return error;
    struct socket *socket = take_free_socket();
    *socket = (struct socket){
        .life = socket->life,
        .index = socket->index,
        .type = (uint8_t)type,
        .linger = NET_LINGER_OFF,
    };
    *hold = give_hold(client_of(badge), socket);
    return 0;
}

void hold_free(struct hold *hold)
{
    struct client *client = hold->owner;
    struct socket *socket = hold->socket;
    struct hold **link = &socket->holds;

    count_entries(client, -1 - hold->backlog);
    client->sockets -= 1 + hold->paid_places;

    /* A client that opens and closes sockets in turn keeps some credit, to save system calls. */
    if (client->paid_sockets > (client->sockets ? 2 * client->sockets + SPARE_CREDIT : 1))
        pay_for(client, MAX(client->sockets, 1));
    while (*link != hold)
        link = &(*link)->next;
    *link = hold->next;
    hold->owner = NULL;
    hold->next = free_holds;
    free_holds = hold;
    if (!socket->holds) {
        socket->life++;
        socket->next_free = free_sockets;
        free_sockets = socket;
    }
}

uint32_t hold_backlog_allowed(const struct hold *hold)
{
    uint32_t left = MIN(NET_SOCKETS_PER_PROCESS - hold->owner->account->sockets, NET_BACKLOG_MAX);

    while (left && !may_have_places(hold->owner, left))
        left /= 2;
    return MIN(hold->backlog + left, NET_BACKLOG_MAX);
}

/* The charge never shrinks: connections queued under a larger backlog may still be there. */
void hold_charge_backlog(struct hold *hold, uint32_t backlog)
{
    if (backlog <= hold->backlog)
        return;
    count_entries(hold->owner, (int32_t)(backlog - hold->backlog));
    hold->backlog = (uint16_t)backlog;
    if (pays_for_backlog(hold->owner)) {
        hold->owner->sockets += backlog - hold->paid_places;
        hold->paid_places = (uint16_t)backlog;
        pay_for(hold->owner, hold->owner->sockets);
    }
}
