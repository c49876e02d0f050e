#include "fd/kept_set.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "fd/bell.h"
#include "fd/watches.h"

#define NO_BELL (-1)
#define BLOCK_ENTRIES 128 /* compared at a time */
#define FEW_ENTRIES 8     /* for which that is not worth a call */

static struct lock kept_lock;
static struct kept_set *kept;

static inline uint64_t bit_of(size_t position)
{
    return 1ULL << position % FD_WORD_BITS;
}

static bool has_board(int fd)
{
    struct file *file = fd_get(fd);
    bool result = file && file->ops->board;

    if (file)
        file_put(file);
    return result;
}

static void drop(struct kept_set *set, size_t position)
{
    struct kept_place *place = &set->places[position];

    if (place->client) {
        uint16_t *link = &set->buckets[place->slot % KEPT_BUCKETS];
        while (*link != position + 1)
            link = &set->places[*link - 1].next;
        *link = place->next;
        place->client = NULL;
    }
    set->entries[position] = (struct pollfd){.fd = -1};
    set->placed[position / FD_WORD_BITS] &= ~bit_of(position);
    set->suspects[position / FD_WORD_BITS] &= ~bit_of(position);
}

__attribute__((noinline, cold)) static bool start(int sample)
{
    int bell = has_board(sample) ? bell_take_spare() : NO_BELL;

    if (bell < 0)
        return false;
    if (bell_notification(bell) < 0 || (!kept && !(kept = malloc(sizeof(*kept))))) {
        bell_return(bell);
        return false;
    }
    memset(kept, 0, sizeof(*kept));
    for (size_t i = 0; i < FD_MAX; i++)
        kept->entries[i].fd = -1;
    kept->bell = bell;
    kept->notification = bell_notification(bell);
    return true;
}

__attribute__((noinline)) static void drop_replaced(struct kept_set *set)
{
    uint64_t replaced[FD_WORDS];

    fd_take_replaced(replaced);
    for (size_t word = 0; word < FD_WORDS; word++) {
        for (uint64_t bits = set->placed[word]; bits; bits &= bits - 1) {
            size_t position = word * FD_WORD_BITS + __builtin_ctzl(bits);
            size_t fd = (size_t)set->entries[position].fd;
            if (replaced[fd / FD_WORD_BITS] & bit_of(fd))
                drop(set, position);
        }
    }
}

static inline struct kept_set *take(int sample)
{
    if (!lock_try(&kept_lock))
        return NULL;
    if ((!kept || kept->bell < 0) && !start(sample)) {
        lock_release(&kept_lock);
        return NULL;
    }
    if (fd_noted_were_replaced())
        drop_replaced(kept);
    return kept;
}

struct kept_set *kept_set_take(int sample)
{
    return take(sample);
}

void kept_set_return(void)
{
    lock_release(&kept_lock);
}

int kept_set_give_up_bell(void)
{
    int bell = NO_BELL;

    if (lock_try(&kept_lock)) {
        if (kept) {
            bell = kept->bell;
            kept->bell = NO_BELL;
        }
        lock_release(&kept_lock);
    }
    return bell;
}

void kept_set_after_fork(void)
{
    kept_lock = (struct lock){0};
    if (kept)
        kept->bell = NO_BELL;
}

static void use_board(struct kept_set *set, struct board_client *client)
{
    struct kept_board *board = set->boards;

    while (board->client && board->client != client)
        board++;
    *board = (struct kept_board){client, &client->board->bells[set->bell]};
}

/* The bell hears of every event, so that entries can change, or name one file, without ado. */
static bool place_file(struct kept_set *set, size_t position, const struct file *file)
{
    struct board_client *client = file->ops->board;

    if (!client || (!board_has(file) && (board_join(file) < 0 || !board_has(file))))
        return false;

    uint32_t slot = board_index(file);
    uint16_t *bucket = &set->buckets[slot % KEPT_BUCKETS];
    set->places[position] = (struct kept_place){
        .client = client,
        .link = ((const struct posted_file *)file)->link,
        .ready = &client->board->slots[slot].ready,
        .slot = (uint16_t)slot,
        .next = *bucket,
    };
    *bucket = (uint16_t)(position + 1);
    set->placed[position / FD_WORD_BITS] |= bit_of(position);
    use_board(set, client);
    board_listen(client, slot, set->bell, POLLIN | POLLOUT | POLLHUP);
    return true;
}

static bool place_descriptor(struct kept_set *set, size_t position, int fd)
{
    struct file *file = fd_get_and_note(fd);
    bool is_placed = file && place_file(set, position, file);

    if (file)
        file_put(file);
    return is_placed;
}

bool kept_set_put(struct kept_set *set, size_t position, int fd, short events)
{
    if (fd != set->entries[position].fd) {
        drop(set, position);
        if (fd >= 0 && !place_descriptor(set, position, fd))
            return false;
    }
    set->entries[position] = (struct pollfd){fd, events, 0};
    if (fd >= 0)
        set->suspects[position / FD_WORD_BITS] |= bit_of(position);
    return true;
}

/* An entry beyond `count` stays for a later call, but only until it would cause a waking. */
static inline void suspect_slot(struct kept_set *set, const struct board_client *client,
                                uint32_t slot, size_t count)
{
    bool is_wanted = false;

    for (size_t next = set->buckets[slot % KEPT_BUCKETS]; next;) {
        size_t position = next - 1;
        const struct kept_place *place = &set->places[position];
        next = place->next;
        if (place->slot != slot || place->client != client)
            continue;
        if (__builtin_expect(position >= count, 0)) {
            drop(set, position);
            continue;
        }
        set->suspects[position / FD_WORD_BITS] |= bit_of(position);
        is_wanted = true;
    }
    if (!is_wanted)
        board_listen(client, slot, set->bell, 0);
}

static inline bool has_changes(const struct kept_board *board)
{
    return __atomic_load_n(&board->bell->changed_words, __ATOMIC_SEQ_CST);
}

static inline void collect(struct kept_set *set, size_t count)
{
    for (const struct kept_board *board = set->boards; board->client; board++) {
        if (has_changes(board))
            BOARD_TAKE_CHANGES(board->bell, slot, suspect_slot(set, board->client, slot, count));
    }
}

static inline short events_of(const struct kept_place *place, short wanted)
{
    uint32_t ready = __atomic_load_n(place->ready, __ATOMIC_SEQ_CST);

    if (__builtin_expect(place->link != __atomic_load_n(&place->client->link, __ATOMIC_ACQUIRE), 0))
        ready = place->client->dead_events;
    return (short)(ready & BOARD_EVENTS & (wanted | POLLERR | POLLHUP));
}

static inline int report(struct kept_set *set, struct pollfd *copy, size_t count)
{
    uint64_t *word = set->suspects;
    int ready = 0;

    for (size_t first = 0; first < count; first += FD_WORD_BITS, word++) {
        for (uint64_t bits = *word; bits; bits &= bits - 1) {
            size_t position = first + (unsigned)__builtin_ctzl(bits);
            if (position >= count)
                break;
            struct pollfd *entry = &set->entries[position];
            short events = events_of(&set->places[position], entry->events);
            copy[position].revents = entry->revents = events;
            if (events)
                ready++;
            else
                *word ^= bits & -bits;
        }
    }
    return ready;
}

/*
 * A bell that is left armed costs one needless waking at most, so it is never disarmed. Gives 0
 * when there may be a change, or an error.
 */
static inline long sleep_on_bell(const struct kept_set *set, deadline_t deadline)
{
    uint64_t bit = 1ULL << set->bell;

    for (const struct kept_board *board = set->boards; board->client; board++) {
        if (!(__atomic_load_n(&board->client->given_bells, __ATOMIC_RELAXED) & bit) &&
            board_give_bell(board->client, set->bell) < 0)
            return KEPT_DECLINED;
        __atomic_or_fetch(&board->bell->sleepers, bit, __ATOMIC_SEQ_CST);
        if (has_changes(board))
            return 0;
    }
    return usys_notification_wait(set->notification, deadline);
}

/*
 * A server that dies rings no bell, whereas a call to it ends at once. So a wait that goes on for
 * long is declined, and costs a call only to a process that has time to spare.
 */
__attribute__((always_inline)) static inline int wait_for(struct kept_set *set, struct pollfd *copy,
                                                          size_t count, deadline_t deadline)
{
    deadline_t now = clock_now();
    deadline_t patience = MIN(deadline, now + BOARD_TRUST_NS);

    boards_check_if_stale(now);
    for (;;) {
        collect(set, count);
        int ready = report(set, copy, count);
        if (ready)
            return ready;
        long result = deadline == DEADLINE_NOW ? -ETIMEDOUT : sleep_on_bell(set, patience);
        if (result == -ETIMEDOUT)
            return patience == deadline && !boards_check() ? 0 : KEPT_DECLINED;
        if (result < 0)
            return (int)result;
        if (fd_noted_were_replaced())
            return KEPT_DECLINED;
    }
}

int kept_set_wait(struct kept_set *set, struct pollfd *copy, size_t count, deadline_t deadline)
{
    return wait_for(set, copy, count, deadline);
}

__attribute__((noinline)) static bool put_entry(struct kept_set *set, struct pollfd *fds,
                                                size_t position)
{
    struct pollfd *entry = &fds[position];

    set->is_as_selected = false;
    entry->revents = 0;
    return kept_set_put(set, position, entry->fd, entry->events);
}

static inline bool follow_range(struct kept_set *set, struct pollfd *fds, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        if (memcmp(&fds[i], &set->entries[i], sizeof(*fds)) != 0 && !put_entry(set, fds, i))
            return false;
    }
    return true;
}

__attribute__((noinline)) static bool follow_many(struct kept_set *set, struct pollfd *fds,
                                                  size_t count)
{
    for (size_t from = 0; from < count; from += BLOCK_ENTRIES) {
        size_t to = MIN(from + BLOCK_ENTRIES, count);
        if (memcmp(&fds[from], &set->entries[from], (to - from) * sizeof(*fds)) != 0 &&
            !follow_range(set, fds, from, to))
            return false;
    }
    return true;
}

int kept_set_poll(struct pollfd *fds, size_t count, deadline_t deadline)
{
    struct kept_set *set = take(fds[0].fd);
    int result = KEPT_DECLINED;

    if (!set)
        return result;
    if (count > FEW_ENTRIES ? follow_many(set, fds, count) : follow_range(set, fds, 0, count))
        result = wait_for(set, fds, count, deadline);
    lock_release(&kept_lock);
    return result;
}
