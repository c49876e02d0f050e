/* select(), over the kept set or else over poll(). */
#include <string.h>
#include <sys/param.h>
#include <sys/select.h>

#include <chcore/fd.h>

#include "fd/kept_set.h"
#include "fd/poll_until.h"
#include "system/clock.h"

#define US_PER_SECOND 1000000

_Static_assert(FD_SETSIZE == FD_MAX && NFDBITS == FD_WORD_BITS, "a set is read a word at a time");

/* For the read, write and exception sets: what to ask for, and what counts as ready. */
static const short asked[SELECT_SETS] = {POLLIN, POLLOUT, POLLPRI};
static const short counted[SELECT_SETS] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};

static size_t from_sets(int limit, fd_set *const sets[SELECT_SETS], struct pollfd *fds)
{
    size_t count = 0;

    for (int fd = 0; fd < limit; fd++) {
        int events = 0;
        for (int i = 0; i < SELECT_SETS; i++)
            events |= sets[i] && FD_ISSET(fd, sets[i]) ? asked[i] : 0;
        if (events)
            fds[count++] = (struct pollfd){.fd = fd, .events = (short)events};
    }
    return count;
}

static bool is_ready(const struct pollfd *entry, int set)
{
    return entry->events & asked[set] && entry->revents & counted[set];
}

/* poll() reports a hang-up even where select() has no bit for it: such an entry is left out. */
static int wait_for_any(struct pollfd *fds, size_t count, deadline_t deadline)
{
    for (;;) {
        int result = poll_any(fds, count, deadline);
        int ready = 0;

        if (result <= 0)
            return result;
        for (size_t at = 0; at < count; at++) {
            if (fds[at].revents & POLLNVAL)
                return -EBADF;
            int bits = is_ready(&fds[at], 0) + is_ready(&fds[at], 1) + is_ready(&fds[at], 2);
            if (fds[at].revents && !bits)
                fds[at].fd = ~fds[at].fd;
            ready += bits;
        }
        if (ready)
            return ready;
    }
}

static bool to_deadline(const struct timeval *timeout, deadline_t *deadline)
{
    struct timespec interval = {.tv_nsec = timeout->tv_usec % US_PER_SECOND * (long)NS_PER_US};

    return timeout->tv_sec >= 0 && timeout->tv_usec >= 0 &&
           !__builtin_add_overflow(timeout->tv_sec, timeout->tv_usec / US_PER_SECOND,
                                   &interval.tv_sec) &&
           deadline_in(&interval, deadline);
}

__attribute__((noinline)) static int select_any(int limit, fd_set *const sets[SELECT_SETS],
                                                deadline_t deadline)
{
    struct pollfd fds[limit + 1];
    size_t count = from_sets(limit, sets, fds);
    int ready = wait_for_any(fds, count, deadline);

    for (size_t at = 0; ready >= 0 && at < count; at++) {
        int fd = fds[at].fd < 0 ? ~fds[at].fd : fds[at].fd;
        for (int i = 0; i < SELECT_SETS; i++) {
            if (sets[i] && !is_ready(&fds[at], i))
                FD_CLR(fd, sets[i]);
        }
    }
    return ready;
}

/* The bits of a set's word that stand for descriptors below `limit`. */
static uint64_t bits_below(size_t limit, size_t word)
{
    size_t left = limit - word * FD_WORD_BITS;

    return left < FD_WORD_BITS ? (1ULL << left) - 1 : UINT64_MAX;
}

static bool put_descriptors(struct kept_set *kept, size_t word, uint64_t bits)
{
    for (; bits; bits &= bits - 1) {
        size_t fd = word * FD_WORD_BITS + __builtin_ctzl(bits);
        int events = 0;
        for (int i = 0; i < SELECT_SETS; i++)
            events |= kept->selected[word][i] & bits & -bits ? asked[i] : 0;
        if (!kept_set_put(kept, fd, events ? (int)fd : -1, (short)events))
            return false;
    }
    return true;
}

/* Here an entry's position is its descriptor. */
static bool follow_sets(struct kept_set *kept, size_t limit, fd_set *const sets[SELECT_SETS])
{
    if (!kept->is_as_selected)
        memset(kept->selected, 0, sizeof(kept->selected));
    kept->is_as_selected = false;
    for (size_t word = 0; word * FD_WORD_BITS < limit; word++) {
        uint64_t wanted = 0;
        uint64_t changed = 0;
#pragma GCC unroll 3
        for (int i = 0; i < SELECT_SETS; i++) {
            uint64_t bits = sets[i] ? sets[i]->fds_bits[word] & bits_below(limit, word) : 0;
            wanted |= bits;
            changed |= bits ^ kept->selected[word][i];
            kept->selected[word][i] = bits;
        }
        if (!put_descriptors(kept, word, changed | (wanted ^ kept->placed[word])))
            return false;
    }
    kept->is_as_selected = true;
    return true;
}

/* Gives how many bits it leaves. The caller's sets are left as they are if that would be none. */
static int leave_ready(const struct kept_set *kept, size_t limit, fd_set *const sets[SELECT_SETS])
{
    uint64_t found[SELECT_SETS][FD_WORDS];
    size_t words = (limit + FD_WORD_BITS - 1) / FD_WORD_BITS;
    int ready = 0;

    for (size_t word = 0; word < words; word++) {
        found[0][word] = found[1][word] = found[2][word] = 0;
        for (uint64_t bits = kept->suspects[word]; bits; bits &= bits - 1) {
            const struct pollfd *entry = &kept->entries[word * FD_WORD_BITS + __builtin_ctzl(bits)];
            for (int i = 0; i < SELECT_SETS; i++) {
                found[i][word] |= is_ready(entry, i) ? bits & -bits : 0;
                ready += is_ready(entry, i);
            }
        }
    }
    for (int i = 0; ready && i < SELECT_SETS; i++) {
        if (sets[i])
            memcpy(sets[i], found[i], words * sizeof(**found));
    }
    return ready;
}

static int select_kept(size_t limit, fd_set *const sets[SELECT_SETS], deadline_t deadline)
{
    struct kept_set *kept = kept_set_take((int)limit - 1);
    int result = KEPT_DECLINED;

    if (!kept)
        return result;
    if (follow_sets(kept, limit, sets))
        result = kept_set_wait(kept, kept->entries, limit, deadline);
    if (result > 0)
        result = leave_ready(kept, limit, sets) ?: KEPT_DECLINED;
    kept_set_return();
    return result;
}

int select_until(int limit, fd_set *const sets[SELECT_SETS], deadline_t deadline)
{
    if (limit < 0 || limit > FD_SETSIZE)
        return -EINVAL;

    int result = limit ? select_kept((size_t)limit, sets, deadline) : KEPT_DECLINED;
    for (int i = 0; result == 0 && i < SELECT_SETS; i++) {
        if (sets[i])
            memset(sets[i], 0, howmany(limit, FD_WORD_BITS) * sizeof(fd_mask));
    }
    return result == KEPT_DECLINED ? select_any(limit, sets, deadline) : result;
}

int select(int limit, fd_set *reading, fd_set *writing, fd_set *excepting, struct timeval *timeout)
{
    fd_set *const sets[SELECT_SETS] = {reading, writing, excepting};
    deadline_t deadline = DEADLINE_NEVER;

    if (timeout && !to_deadline(timeout, &deadline))
        return (int)posix_failure(-EINVAL);
    return (int)posix_result(select_until(limit, sets, deadline));
}
