/* Thread-specific data. A generation count keeps a new key from showing a deleted one's values. */
#include <stdlib.h>
#include <string.h>

#include <chcore/lock.h>

#include "base/fork.h"
#include "base/local.h"
#include "thread/teardown.h"
#include "thread/visit.h"

static struct key {
    uint64_t generation; /* odd while the key exists */
    void (*destructor)(void *);
} keys[PTHREAD_KEYS_MAX];

static struct lock keys_lock ZEROED_BY_FORK;

static bool exists(pthread_key_t key)
{
    return key < PTHREAD_KEYS_MAX && keys[key].generation & 1;
}

static struct key_value *own_values(void)
{
    struct thread_local_state *local = thread_local_state();

    return local->moved_keys ? local->moved_keys : local->keys;
}

/* The values of a thread that will not end by pthread_exit, kept where they outlast its area. */
struct visitor_values {
    struct visit visit;
    struct key_value keys[PTHREAD_KEYS_MAX];
};

/* The destructors see the values as their own thread's, and may read and set them as usual. */
static void destroy_visitor_values(struct visit *visit)
{
    struct visitor_values *values = (struct visitor_values *)visit;

    thread_local_state()->moved_keys = values->keys;
    thread_keys_destroy();
    thread_local_state()->moved_keys = NULL;
    free(values);
}

static bool ensure_destructors_run(void)
{
    struct thread_local_state *local = thread_local_state();

    if (local->self || local->is_main || local->moved_keys)
        return true;
    struct visitor_values *values = malloc(sizeof(*values));
    if (!values || !visit_watch(&values->visit, destroy_visitor_values)) {
        free(values);
        return false;
    }
    local->moved_keys = memcpy(values->keys, local->keys, sizeof(local->keys));
    return true;
}

int pthread_key_create(pthread_key_t *result, void (*destructor)(void *))
{
    pthread_key_t key = 0;

    lock_acquire(&keys_lock);
    while (exists(key))
        key++;
    if (key < PTHREAD_KEYS_MAX) {
        keys[key].destructor = destructor;
        keys[key].generation++;
        *result = key;
    }
    lock_release(&keys_lock);
    return key < PTHREAD_KEYS_MAX ? 0 : EAGAIN;
}

int pthread_key_delete(pthread_key_t key)
{
    lock_acquire(&keys_lock);
    bool existed = exists(key);
    if (existed)
        keys[key].generation++;
    lock_release(&keys_lock);
    return existed ? 0 : EINVAL;
}

void *pthread_getspecific(pthread_key_t key)
{
    if (key >= PTHREAD_KEYS_MAX)
        return NULL;

    const struct key_value *entry = &own_values()[key];
    return entry->generation == keys[key].generation ? entry->value : NULL;
}

int pthread_setspecific(pthread_key_t key, const void *value)
{
    if (!exists(key))
        return EINVAL;
    if (value && keys[key].destructor && !ensure_destructors_run())
        return ENOMEM;
    own_values()[key] = (struct key_value){keys[key].generation, (void *)value};
    return 0;
}

static bool destroy(pthread_key_t key)
{
    struct key_value *entry = &own_values()[key];
    void *value = entry->value;

    if (!value)
        return false;
    lock_acquire(&keys_lock);
    struct key current = keys[key];
    lock_release(&keys_lock);
    if (current.generation != entry->generation || !current.destructor)
        return false;
    entry->value = NULL;
    current.destructor(value);
    return true;
}

/* A destructor may set values again, so go round a few times. */
void thread_keys_destroy(void)
{
    bool any = true;

    for (int round = 0; any && round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
        any = false;
        for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++)
            any |= destroy(key);
    }
}
