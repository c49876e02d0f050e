#include <mm/heap.h>
#include <object/offer.h>

struct offer {
    struct list in_thread;
    const struct endpoint *to;
    uint32_t position;
    struct capability cap;
};

static struct offer *find(struct thread *thread, const struct endpoint *to, uint32_t position)
{
    struct offer *offer;

    list_for_each(offer, &thread->offers, in_thread)
        if (offer->to == to && offer->position == position)
            return offer;
    return NULL;
}

static void discard(struct offer *offer)
{
    list_remove(&offer->in_thread);
    object_put(offer->cap.object);
    heap_free(offer);
}

long offer_make(struct thread *thread, const struct endpoint *to, uint32_t position,
                struct capability cap)
{
    struct offer *old = find(thread, to, position);
    struct offer *offer = heap_alloc(account_of(thread->home), sizeof(*offer));

    if (!offer) {
        object_put(cap.object);
        return -ENOMEM;
    }
    if (old)
        discard(old);
    *offer = (struct offer){.to = to, .position = position, .cap = cap};
    list_insert_before(&thread->offers, &offer->in_thread);
    return 0;
}

cap_t offer_accept(struct thread *thread, const struct endpoint *end, uint32_t position)
{
    struct offer *offer = find(thread, end, position);

    if (!offer)
        return -ENOENT;
    cap_t cap = cap_install(&end->group->caps, object_get(offer->cap.object), offer->cap.rights);
    if (cap >= 0)
        discard(offer);
    return cap;
}

void offers_withdraw(struct thread *thread, const struct connection *connection)
{
    struct offer *offer;

    list_for_each(offer, &thread->offers, in_thread)
        if (!connection || offer->to->connection == connection)
            discard(offer);
}
