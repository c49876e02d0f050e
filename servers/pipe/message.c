#include "message.h"

#include <stdlib.h>
#include <string.h>

#include <chcore/share.h>

/* Each is a handle of this process in another server, which allows a client little more. */
#define MOST_PARCELS 1024

/* Another server's file, on its way. */
struct parcel {
    struct end end;
    struct file *file;
};

static struct share parcels;

static unsigned never_ready(const struct end *end __unused)
{
    return 0;
}

/* The other server may take its time, and this one's other clients must not wait for that. */
static void close_unlocked(struct file *file)
{
    lock_release(&table_lock);
    file_put(file);
    lock_acquire(&table_lock);
}

static void destroy_parcel(struct end *end)
{
    struct file *file = ((struct parcel *)end)->file;

    free(end);
    if (file)
        close_unlocked(file);
}

static const struct end_kind parcel_kind = {
    .bytes = LOCAL_BUFFER_BYTES,
    .quota = &parcels,
    .quota_each = MOST_PARCELS / 2,
    .quota_total = MOST_PARCELS,
    .readiness = never_ready,
    .destroy = destroy_parcel,
};

static bool is_ours(uint32_t kind)
{
    return kind == FD_KIND_PIPE || kind == FD_KIND_LOCAL_SOCKET || kind == FD_KIND_COUNTER;
}

/* Only `right` leads to the parcel, so it stays while the lock is let go. */
static long wrap(badge_t badge, struct right *right)
{
    struct parcel *parcel = end_create(&parcel_kind, sizeof(*parcel));
    long result = parcel ? hold_add(badge, &parcel->end, &right->hold) : -ENOBUFS;
    struct file *file = NULL;

    if (result < 0)
        return result;
    lock_release(&table_lock);
    result = fd_import(&right->description, &file);
    if (result == 0) {
        parcel->file = file;
        result = fd_export(file, &right->description);
    }
    lock_acquire(&table_lock);
    return result;
}

static long keep(badge_t badge, struct right *right)
{
    const struct fd_description *description = &right->description;

    if (!fd_kind_has_server(description->kind))
        return 0;
    if (!is_ours(description->kind))
        return wrap(badge, right);

    const struct hold *given =
        ticket_find(&(struct pipe_ticket){description->words[0], description->words[1]});
    return given ? hold_copy(badge, given, &right->hold) : -EBADF;
}

struct rights *rights_create(size_t count)
{
    struct rights *rights = calloc(1, rights_size(count));

    if (rights)
        rights->count = count;
    return rights;
}

long rights_take(badge_t badge, const struct local_right *given, size_t count,
                 struct rights **rights)
{
    *rights = rights_create(count);
    if (!*rights)
        return -ENOBUFS;
    for (size_t i = 0; i < count; i++)
        (*rights)->each[i].description = given[i].description;
    __asm__ volatile("" : : : "memory"); /* checks must see the copy */
    for (size_t i = 0; i < count; i++) {
        long result = keep(badge, &(*rights)->each[i]);
        if (result < 0)
            return result == -EMFILE || result == -ENFILE ? -ETOOMANYREFS : result;
    }
    return 0;
}

static bool give(badge_t badge, const struct right *right, struct local_right *out)
{
    struct pipe_ticket ticket = {.handle = LOCAL_NO_HANDLE};

    if (fd_kind_has_server(right->description.kind) &&
        (!right->hold || handle_copy(badge, right->hold, &ticket) < 0))
        return false;
    out->description = right->description;
    out->handle = (uint32_t)ticket.handle;
    if (is_ours(right->description.kind))
        out->description.words[0] = ticket.handle;
    return true;
}

void rights_give(badge_t badge, const struct rights *rights, struct local_right *out, size_t most,
                 struct local_received *reply)
{
    size_t count = 0;

    while (count < rights->count && count < most && give(badge, &rights->each[count], &out[count]))
        count++;
    reply->rights = (uint16_t)count;
    reply->lost_rights = count < rights->count;
}

void rights_free(struct rights *rights)
{
    for (size_t i = 0; rights && i < rights->count; i++) {
        if (rights->each[i].hold)
            hold_release(rights->each[i].hold);
    }
    free(rights);
}

struct message *message_create(const void *bytes, size_t size, const struct local_name *from,
                               struct rights *rights)
{
    uint32_t name_length = from ? from->length : 0;
    struct message *message = malloc(sizeof(*message) + size + name_length);

    if (!message)
        return NULL;
    *message = (struct message){
        .rights = rights,
        .cost = (uint32_t)(size + message_overhead(rights)),
        .size = (uint32_t)size,
        .name_length = name_length,
    };
    if (size)
        memcpy(message->bytes, bytes, size);
    if (name_length)
        memcpy(message->bytes + size, from->bytes, name_length);
    return message;
}

void message_free(struct message *message)
{
    rights_free(message->rights);
    free(message);
}
