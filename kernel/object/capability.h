/* A process's table of capabilities: the only way it can name a kernel object. */
#pragma once

#include <lib/object.h>

struct capability {
    struct object *object;
    uint32_t rights;
};

struct cap_table {
    struct capability slots[MAX_CAPS];
};

/* The lowest free number, or -EMFILE. Asking first lets a call fail before it changes anything. */
cap_t cap_next_free(const struct cap_table *table);

/* Takes over the caller's reference to `object`, and drops it if the table is full. */
cap_t cap_install(struct cap_table *table, void *object, uint32_t rights);

/* Sets *(type **)object: -EBADF if `cap` is not of `type`, -EACCES if it lacks one of `rights`. */
long cap_lookup(const struct cap_table *table, cap_t cap, const struct object_type *type,
                uint32_t rights, void *object);

/* What another process may be given for `cap`: a new reference, with at most `rights`. */
long cap_derive(const struct cap_table *table, cap_t cap, uint32_t rights, struct capability *copy);

long cap_close(struct cap_table *table, cap_t cap);
void cap_close_all(struct cap_table *table);
