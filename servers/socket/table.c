#include "table.h"

#include <sys/param.h>

#define HANDLE_MASK 0x7fffffffU
#define GOLDEN_RATIO_32 0x9e3779b1U

struct lock server_lock;
struct client clients[MAX_ENDPOINTS];
struct socket sockets[NET_SOCKETS_MAX];

static struct account accounts[MAX_ENDPOINTS];
static struct socket *first_free;
static uint32_t ever_used;
static uint32_t charged;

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

    if (account->sockets >= NET_SOCKETS_PER_PROCESS)
        return -EMFILE;
    if (charged >= NET_SOCKETS_MAX)
        return -ENFILE;
    account->sockets++;
    charged++;

    *socket = take_free_socket();
    **socket = (struct socket){
        .owner = client_of(badge),
        .handle = ((*socket)->handle + NET_SOCKETS_MAX) & HANDLE_MASK,
        .type = (uint8_t)type,
        .options = {.linger = NET_LINGER_OFF},
    };
    return 0;
}

void socket_free(struct socket *socket)
{
    socket->owner->account->sockets -= 1 + socket->backlog;
    charged -= 1 + socket->backlog;
    socket->owner = NULL;
    socket->next_free = first_free;
    first_free = socket;
}

uint32_t socket_backlog_allowed(const struct socket *socket)
{
    uint32_t left =
        MIN(NET_SOCKETS_PER_PROCESS - socket->owner->account->sockets, NET_SOCKETS_MAX - charged);
    return MIN(socket->backlog + left, NET_BACKLOG_MAX);
}

/* The charge never shrinks: connections queued under a larger backlog may still be there. */
void socket_charge_backlog(struct socket *socket, uint32_t backlog)
{
    if (backlog <= socket->backlog)
        return;
    socket->owner->account->sockets += backlog - socket->backlog;
    charged += backlog - socket->backlog;
    socket->backlog = (uint16_t)backlog;
}
