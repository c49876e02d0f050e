/* Reading a directory of the `fs` server, many entries a call. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "files/served.h"

#define LISTING_BYTES 8192

struct listing {
    off_t position; /* of the entry at `used`; a seek makes it differ from the file's offset */
    size_t used;
    size_t length;
    char bytes[LISTING_BYTES];
};

static long refill(struct served_file *self)
{
    struct listing *listing = self->listing ? self->listing : malloc(sizeof(*listing));

    if (!listing)
        return -ENOMEM;

    struct fs_handle request = {self->handle, self->offset};
    struct ipc_payload payload = {.out = listing->bytes, .out_capacity = LISTING_BYTES};
    long result = fs_call_list(&self->link->connection, &request, NULL, &payload);
    if (result < 0 && !self->listing) {
        free(listing);
        return served_result(result);
    }
    listing->position = self->offset;
    listing->used = 0;
    listing->length = payload.out_length;
    self->listing = listing;
    return served_result(result);
}

static int next_entry(struct served_file *self, struct dirent *out)
{
    struct listing *listing = self->listing;
    struct fs_entry entry;

    if (!listing || listing->position != self->offset || listing->used == listing->length) {
        long error = refill(self);
        if (error < 0)
            return (int)error;
        listing = self->listing;
    }

    size_t left = listing->length - listing->used;
    if (left < sizeof(entry))
        return left ? -EPROTO : 0;
    memcpy(&entry, listing->bytes + listing->used, sizeof(entry));
    if (entry.length > PATH_NAME_MAX || fs_entry_bytes(entry.length) > left || entry.next < 0)
        return -EPROTO;
    out->d_ino = entry.inode;
    out->d_type = IFTODT(entry.mode);
    memcpy(out->d_name, listing->bytes + listing->used + sizeof(entry), entry.length);
    out->d_name[entry.length] = '\0';
    listing->used += fs_entry_bytes(entry.length);
    listing->position = self->offset = entry.next;
    return 1;
}

int served_read_directory(struct file *file, void *entry)
{
    struct served_file *self = (struct served_file *)file;

    lock_acquire(&self->lock);
    int result = next_entry(self, entry);
    lock_release(&self->lock);
    return result;
}

long served_origin_of(struct file *file, struct fs_origin *origin)
{
    const struct served_file *self = (struct served_file *)file;
    struct fs_handle request = {self->handle, 0};

    return served_result(fs_call_origin_of(&self->link->connection, &request, origin, NULL));
}
