#include "table.h"

#include <stdlib.h>

#include <chcore/secret.h>
#include <chcore/share.h>

#define MAX_HOLDS BOARD_SLOTS

struct lock table_lock;

static struct hold holds[MAX_HOLDS];
static struct hold *holds_end = holds; /* no record from here on has been used */
static struct hold *first_free;
static struct end *first_unheld;
static struct board_tie ties[MAX_ENDPOINTS];
static struct share share;
static uint64_t last_serial;

static void destroy_unheld(void)
{
    while (first_unheld) {
        struct end *end = first_unheld;
        first_unheld = end->next_unheld;
        end->is_listed_unheld = false;
        if (!end->holds)
            end->kind->destroy(end);
    }
}

long table_leave(long result)
{
    destroy_unheld();
    lock_release(&table_lock);
    return result;
}

int table_wait(struct event *event, deadline_t deadline)
{
    if (deadline == DEADLINE_NOW)
        return -EAGAIN;
    if (first_unheld) {
        destroy_unheld();
        return 0;
    }

    int result = event_wait_interruptibly(event, &table_lock, deadline);
    return result == -ETIMEDOUT ? -EAGAIN : result;
}

void *end_create(const struct end_kind *kind, size_t size)
{
    struct end *end = calloc(1, size);

    if (end)
        *end = (struct end){.kind = kind, .secret = secret_word() | 1, .serial = ++last_serial};
    return end;
}

static void post(const struct hold *hold, unsigned news)
{
    const struct board_tie *tie = &ties[badge_endpoint(hold->badge)];

    if (tie->board && !hold->place)
        board_post(tie, (uint32_t)(hold - holds), hold->end->ready, news);
}

void end_changed(struct end *end, unsigned news)
{
    unsigned ready = end->kind->readiness(end);

    news = ready & (news | ~end->ready);
    end->ready = ready;
    for (struct hold *hold = end->holds; hold; hold = hold->next) {
        event_broadcast(&hold->changed);
        post(hold, news);
    }
}

static void count(badge_t badge, const struct end_kind *kind, int32_t amount)
{
    share_add(&share, badge, amount);
    if (kind->quota)
        share_add(kind->quota, badge, amount);
}

/* Any holder may turn out to be the last, so each pays for the whole end. */
static long charge(badge_t badge, const struct end_kind *kind)
{
    if (share_held(&share, badge) == PIPE_HOLDS_PER_CLIENT ||
        (kind->quota && share_held(kind->quota, badge) == kind->quota_each))
        return -EMFILE;
    if (!share_allows(&share, MAX_HOLDS, badge, 1) ||
        (kind->quota && !share_allows(kind->quota, kind->quota_total, badge, 1)) ||
        usys_ipc_charge_memory(badge_endpoint(badge), kind->bytes) < 0)
        return -ENFILE;
    count(badge, kind, 1);
    return 0;
}

static void refund(badge_t badge, const struct end_kind *kind)
{
    count(badge, kind, -1);
    usys_ipc_charge_memory(badge_endpoint(badge), -kind->bytes);
}

static void doom_if_unheld(struct end *end)
{
    if (end->holds || end->is_listed_unheld)
        return;
    end->is_listed_unheld = true;
    end->next_unheld = first_unheld;
    first_unheld = end;
}

static long add(badge_t badge, struct end *end, struct hold **place, struct hold **result)
{
    long error = charge(badge, end->kind);

    if (error) {
        doom_if_unheld(end);
        return error;
    }

    struct hold *hold = first_free ? first_free : holds_end++;
    if (first_free)
        first_free = hold->next;
    /* A thread that waited on the record's last use may not have left its event yet. */
    hold->end = end;
    hold->badge = badge;
    hold->next = end->holds;
    hold->place = place;
    hold->container = NULL;
    hold->opening = ++last_serial;
    hold->never_waits = false;
    end->holds = *result = hold;
    if (!hold->next)
        end->ready = end->kind->readiness(end);
    post(hold, 0);
    return 0;
}

long handle_add(badge_t badge, struct end *end, struct pipe_ticket *ticket)
{
    struct hold *hold = NULL;
    long result = add(badge, end, NULL, &hold);

    if (hold)
        *ticket = (struct pipe_ticket){(uint64_t)(hold - holds), end->secret};
    return result;
}

long handles_add_pair(badge_t badge, struct end *one, struct end *other, struct pipe_pair *pair)
{
    long result = handle_add(badge, one, &pair->reading);

    if (result < 0) {
        doom_if_unheld(other);
        return result;
    }
    result = handle_add(badge, other, &pair->writing);
    if (result < 0)
        hold_release(one->holds);
    return result;
}

long hold_add(badge_t badge, struct end *end, struct hold **place)
{
    return add(badge, end, place, place);
}

static void join_opening(struct hold *hold, const struct hold *original)
{
    hold->opening = original->opening;
    hold->never_waits = original->never_waits;
}

long handle_copy(badge_t badge, const struct hold *original, struct pipe_ticket *ticket)
{
    long result = handle_add(badge, original->end, ticket);

    if (result == 0)
        join_opening(&holds[ticket->handle], original);
    return result;
}

long hold_copy(badge_t badge, const struct hold *original, struct hold **place)
{
    long result = hold_add(badge, original->end, place);

    if (result == 0)
        join_opening(*place, original);
    return result;
}

static struct hold *open_handle(uint64_t handle)
{
    return handle < MAX_HOLDS && holds[handle].end && !holds[handle].place ? &holds[handle] : NULL;
}

struct hold *handle_find(badge_t badge, uint32_t handle)
{
    struct hold *hold = open_handle(handle);

    return hold && hold->badge == badge ? hold : NULL;
}

struct hold *ticket_find(const struct pipe_ticket *ticket)
{
    struct hold *hold = open_handle(ticket->handle);

    return hold && hold->end->secret == ticket->secret ? hold : NULL;
}

void hold_release(struct hold *hold)
{
    struct end *end = hold->end;
    struct hold **link = &end->holds;

    while (*link != hold)
        link = &(*link)->next;
    *link = hold->next;
    if (hold->place)
        *hold->place = NULL;
    refund(hold->badge, end->kind);
    hold->end = NULL;
    hold->next = first_free;
    first_free = hold;
    event_broadcast(&hold->changed);
    doom_if_unheld(end);
}

long table_accept_board(badge_t badge, const struct board_offer *offer)
{
    long result = board_accept(&ties[badge_endpoint(badge)], badge, offer);

    if (result == 0 && offer->bell == BOARD_ITSELF) {
        for (const struct hold *hold = holds; hold < holds_end; hold++) {
            if (hold->end && hold->badge == badge)
                post(hold, 0);
        }
    }
    return result;
}

/* Has another holder of its socket pay for a hold in a queue, and gives whether one would. */
static bool pass_on(struct hold *hold)
{
    for (const struct hold *heir = hold->container->holds; heir; heir = heir->next) {
        if (heir->badge != hold->badge && charge(heir->badge, hold->end->kind) == 0) {
            refund(hold->badge, hold->end->kind);
            hold->badge = heir->badge;
            return true;
        }
    }
    return false;
}

void table_forget(badge_t badge)
{
    /* A socket that has been passed on may hold more of this client's. */
    for (bool has_passed = true; has_passed;) {
        has_passed = false;
        for (struct hold *hold = holds; hold < holds_end; hold++)
            has_passed |= hold->end && hold->badge == badge && hold->container && pass_on(hold);
    }
    for (struct hold *hold = holds; hold < holds_end; hold++) {
        if (hold->end && hold->badge == badge)
            hold_release(hold);
    }
    board_drop(&ties[badge_endpoint(badge)], badge);
}
