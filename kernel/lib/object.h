/* What every kernel object begins with. Capabilities, and other objects, hold references. */
#pragma once

#include <lib/base.h>

struct object;

struct object_type {
    void (*destroy)(void *object); /* when the last reference goes */
    bool is_bound; /* to the process that made it: capabilities for it cannot be copied */
};

struct object {
    const struct object_type *type;
    size_t references;
};

static inline void object_init(struct object *object, const struct object_type *type)
{
    *object = (struct object){.type = type, .references = 1};
}

static inline void *object_get(void *object)
{
    ((struct object *)object)->references++;
    return object;
}

static inline void object_put(void *pointer)
{
    struct object *object = pointer;

    if (--object->references == 0)
        object->type->destroy(object);
}
