#include "fd/boards.h"

#include <string.h>

#include "fd/bell.h"

#define LONGEST_SLEEP_NS NS_PER_SECOND

struct board_client *board_clients;
deadline_t boards_trusted_until;

static struct lock boards_lock;

static long make_board(struct board_client *client)
{
    cap_t pmo = (cap_t)usys_pmo_create(BOARD_BYTES);
    struct map_request request = {.size = BOARD_BYTES, .pmo = pmo, .flags = VM_READ | VM_WRITE};

    if (pmo < 0)
        return pmo;
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);
    if (address < 0) {
        usys_cap_close(pmo);
        return address;
    }
    client->pmo = pmo;
    client->board = (struct board *)address;
    client->next = board_clients;
    __atomic_store_n(&board_clients, client, __ATOMIC_RELEASE);
    return 0;
}

static void bury_server(struct board_client *client)
{
    struct link *link = client->link;

    __atomic_store_n(&client->link, NULL, __ATOMIC_SEQ_CST);
    client->given_bells = 0;
    usys_cap_close(client->sign_of_life);
    link_replace(&client->service, link);
    link_release(link);
    for (int i = 0; i < BOARD_BELLS; i++) {
        struct board_bell *bell = &client->board->bells[i];
        memset(bell->changed, UINT8_MAX, sizeof(bell->changed));
        __atomic_store_n(&bell->changed_words, UINT64_MAX, __ATOMIC_SEQ_CST);
    }
    bells_ring(UINT64_MAX);
}

static long offer(const struct board_client *client, const struct link *link, uint32_t bell,
                  cap_t cap, uint32_t rights)
{
    /* If the capability cannot be left then the call fails too, and with the better reason. */
    ipc_set_msg_cap(link->connection.endpoint, 0, cap, rights);
    return client->offer(&link->connection, &(struct board_offer){bell});
}

static int show_board(struct board_client *client, struct link *link)
{
    if (link == client->link || link_is_replaced(link))
        return 0;
    if (client->link)
        bury_server(client);

    long result = client->board ? 0 : make_board(client);
    if (result == 0)
        result = offer(client, link, BOARD_ITSELF, client->pmo, RIGHT_READ | RIGHT_WRITE);
    if (result == -EOWNERDEAD) {
        link_replace(&client->service, link);
        return 0;
    }
    if (result < 0)
        return -ENOMEM;
    client->sign_of_life = ipc_get_msg_cap(link->connection.endpoint, 0);
    __atomic_store_n(&client->link, link_hold(link), __ATOMIC_RELEASE);
    return 0;
}

int board_join(const struct file *file)
{
    struct link *link = ((const struct posted_file *)file)->link;

    if (!link || board_has(file))
        return 0;
    lock_acquire(&boards_lock);
    int result = show_board(file->ops->board, link);
    lock_release(&boards_lock);
    return result;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic operation writes to `bells` */
static void set_bit(uint64_t *bells, int bell, bool on)
{
    if ((__atomic_load_n(bells, __ATOMIC_RELAXED) >> bell & 1) != on)
        __atomic_xor_fetch(bells, 1ULL << bell, __ATOMIC_SEQ_CST);
}

void board_listen(const struct board_client *client, uint32_t index, int bell, uint32_t events)
{
    if (!client->board)
        return;

    struct board_slot *slot = &client->board->slots[index];
    set_bit(&slot->on_input, bell, events & POLLIN);
    set_bit(&slot->on_output, bell, events & POLLOUT);
    set_bit(&slot->on_end, bell, events & POLLHUP);
}

int board_give_bell(struct board_client *client, int bell)
{
    long result = 0;

    lock_acquire(&boards_lock);
    if (client->link)
        result = offer(client, client->link, (uint32_t)bell, bell_notification(bell), RIGHT_WRITE);
    if (client->link && result == 0)
        client->given_bells |= 1ULL << bell;
    if (result == -EOWNERDEAD)
        bury_server(client);
    lock_release(&boards_lock);
    return result == 0 || result == -EOWNERDEAD ? 0 : -ENOMEM;
}

static bool has_died(const struct board_client *client)
{
    /* Without the thread it takes a call, of which only the fate matters. */
    if (client->sign_of_life < 0)
        return offer(client, client->link, BOARD_ITSELF, client->pmo, RIGHT_READ | RIGHT_WRITE) ==
               -EOWNERDEAD;
    return usys_thread_join(client->sign_of_life, DEADLINE_NOW) == 0;
}

bool boards_check(void)
{
    bool has_found_one = false;

    lock_acquire(&boards_lock);
    for (struct board_client *client = board_clients; client; client = client->next) {
        if (client->link && has_died(client)) {
            bury_server(client);
            has_found_one = true;
        }
    }
    boards_trusted_until = deadline_after(BOARD_TRUST_NS);
    lock_release(&boards_lock);
    return has_found_one;
}

int boards_sleep(cap_t notification, deadline_t deadline)
{
    deadline_t check = __atomic_load_n(&boards_trusted_until, __ATOMIC_RELAXED) + LONGEST_SLEEP_NS;
    long result = usys_notification_wait(notification, deadline < check ? deadline : check);

    return result < 0 && result != -ETIMEDOUT ? (int)result : 0;
}

void boards_after_fork(void)
{
    for (struct board_client *client = board_clients; client; client = client->next) {
        usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)client->board, BOARD_BYTES);
        client->board = NULL;
        client->link = NULL;
        client->given_bells = 0;
    }
    board_clients = NULL;
    boards_lock = (struct lock){0};
}
