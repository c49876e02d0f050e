#include "departure.h"

#include <chcore/clock.h>
#include <chcore/process.h>

#include "handler.h"

#define PATIENCE_NS NS_PER_SECOND

static struct event departed;
uint64_t departures_served;

void departure_serve(badge_t badge)
{
    struct client *client = client_of(badge);

    lock_acquire(&server_lock);
    for (struct hold *hold = holds; hold < holds_end(); hold++) {
        if (hold->owner == client)
            hold_close(hold);
    }
    client_forget(client);
    departures_served++;
    event_broadcast(&departed);
    lock_release(&server_lock);
}

static bool has_ended(uint32_t pid)
{
    struct process_entry entry;

    lock_release(&server_lock);
    bool result = process_describe(pid, &entry) == -ESRCH;
    lock_acquire(&server_lock);
    return result;
}

void departures_await(void)
{
    deadline_t deadline = deadline_after(PATIENCE_NS);

    for (const struct account *account = accounts; account < accounts + MAX_ENDPOINTS; account++) {
        uint32_t pid = account->pid;
        if (!account->sockets || !has_ended(pid))
            continue;
        while (account->sockets && account->pid == pid) {
            if (event_wait(&departed, &server_lock, deadline) < 0)
                return;
        }
    }
}
