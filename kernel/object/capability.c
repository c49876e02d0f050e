#include <object/capability.h>

static bool is_open(const struct cap_table *table, cap_t cap)
{
    return cap >= 0 && cap < MAX_CAPS && table->slots[cap].object;
}

cap_t cap_next_free(const struct cap_table *table)
{
    for (cap_t cap = 0; cap < MAX_CAPS; cap++)
        if (!table->slots[cap].object)
            return cap;
    return -EMFILE;
}

cap_t cap_install(struct cap_table *table, void *object, uint32_t rights)
{
    cap_t cap = cap_next_free(table);

    if (cap < 0)
        object_put(object);
    else
        table->slots[cap] = (struct capability){object, rights};
    return cap;
}

long cap_lookup(const struct cap_table *table, cap_t cap, const struct object_type *type,
                uint32_t rights, void *object)
{
    if (!is_open(table, cap) || table->slots[cap].object->type != type)
        return -EBADF;
    if (rights & ~table->slots[cap].rights)
        return -EACCES;
    *(void **)object = table->slots[cap].object;
    return 0;
}

long cap_derive(const struct cap_table *table, cap_t cap, uint32_t rights, struct capability *copy)
{
    if (!is_open(table, cap))
        return -EBADF;
    const struct capability *source = &table->slots[cap];
    if (source->object->type->is_bound)
        return -EPERM;
    *copy = (struct capability){object_get(source->object), source->rights & rights};
    return 0;
}

long cap_close(struct cap_table *table, cap_t cap)
{
    if (!is_open(table, cap))
        return -EBADF;
    struct object *object = table->slots[cap].object;
    table->slots[cap].object = NULL;
    object_put(object);
    return 0;
}

void cap_close_all(struct cap_table *table)
{
    for (cap_t cap = 0; cap < MAX_CAPS; cap++)
        cap_close(table, cap);
}
