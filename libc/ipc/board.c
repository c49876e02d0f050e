/* A server's side of its clients' boards. */
#include <chcore/board.h>

#include <chcore/share.h>

/* The server needs some capabilities for itself. */
#define MOST_NOTIFICATIONS (MAX_CAPS - MAX_CAPS / 8)

_Static_assert(MAX_CAPS <= UINT16_MAX, "a tie keeps a capability in 16 bits");

static struct share notifications;
static cap_t sign_of_life;

static _Noreturn void outlast_clients(void)
{
    for (;;)
        usys_sleep(DEADLINE_NEVER);
}

long board_prepare(void)
{
    sign_of_life = (cap_t)usys_thread_create((uintptr_t)outlast_clients, 0);
    return sign_of_life < 0 ? sign_of_life : 0;
}

static long accept_board(struct board_tie *tie, badge_t badge, cap_t pmo)
{
    struct map_request request = {.size = BOARD_BYTES, .pmo = pmo, .flags = VM_READ | VM_WRITE};
    long error =
        tie->board ? -EEXIST : ipc_set_msg_cap(badge_endpoint(badge), 0, sign_of_life, RIGHT_READ);
    long address = error ? error : usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    usys_cap_close(pmo);
    if (address < 0)
        return address;
    tie->board = (struct board *)address;
    return 0;
}

static long accept_bell(struct board_tie *tie, badge_t badge, uint32_t bell, cap_t notification)
{
    bool is_known = tie->known_bells >> bell & 1;

    if (is_known || !share_allows(&notifications, MOST_NOTIFICATIONS, badge, 1)) {
        usys_cap_close(notification);
        return is_known ? -EEXIST : -ENOMEM;
    }
    share_add(&notifications, badge, 1);
    tie->known_bells |= 1ULL << bell;
    tie->notifications[bell] = (uint16_t)notification;
    return 0;
}

long board_accept(struct board_tie *tie, badge_t badge, const struct board_offer *offer)
{
    if (offer->bell > BOARD_ITSELF)
        return -EINVAL;

    cap_t cap = ipc_get_msg_cap(badge_endpoint(badge), 0);
    if (cap < 0)
        return cap == -ENOENT ? -EINVAL : -ENOMEM;
    return offer->bell == BOARD_ITSELF ? accept_board(tie, badge, cap)
                                       : accept_bell(tie, badge, offer->bell, cap);
}

void board_drop(struct board_tie *tie, badge_t badge)
{
    for (; tie->known_bells; tie->known_bells &= tie->known_bells - 1) {
        usys_cap_close(tie->notifications[__builtin_ctzl(tie->known_bells)]);
        share_add(&notifications, badge, -1);
    }
    if (tie->board)
        usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)tie->board, BOARD_BYTES);
    tie->board = NULL;
}

static inline uint64_t bells_that_want(const volatile struct board_slot *slot, uint32_t news)
{
    if (news == POLLIN)
        return slot->on_input;
    return (news & POLLIN ? slot->on_input : 0) | (news & POLLOUT ? slot->on_output : 0) |
           (news & BOARD_END_EVENTS ? slot->on_end : 0);
}

void board_announce(const struct board_tie *tie, uint32_t index, uint32_t news)
{
    struct board *board = tie->board;
    uint32_t word = index / BOARD_WORD_BITS;
    uint64_t sleepers = 0;

    for (uint64_t bells = bells_that_want(&board->slots[index], news); bells; bells &= bells - 1) {
        struct board_bell *bell = &board->bells[__builtin_ctzl(bells)];
        __atomic_or_fetch(&bell->changed[word], 1ULL << index % BOARD_WORD_BITS, __ATOMIC_SEQ_CST);
        __atomic_or_fetch(&bell->changed_words, 1ULL << word, __ATOMIC_SEQ_CST);
        sleepers |= __atomic_exchange_n(&bell->sleepers, 0, __ATOMIC_SEQ_CST);
    }
    for (sleepers &= tie->known_bells; sleepers; sleepers &= sleepers - 1)
        usys_notify(tie->notifications[__builtin_ctzl(sleepers)]);
}
