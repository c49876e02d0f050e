#include <sched/futex.h>
#include <sched/wait.h>

#define BUCKET_BITS 6

static struct list buckets[1 << BUCKET_BITS];

void futex_init(void)
{
    for (size_t i = 0; i < ARRAY_LENGTH(buckets); i++)
        list_init(&buckets[i]);
}

static struct list *bucket_of(uint64_t name)
{
    return &buckets[name * 0x9e3779b97f4a7c15ul >> (64 - BUCKET_BITS)];
}

struct next futex_wait(uint32_t expected, deadline_t deadline, uint32_t flags)
{
    const struct futex *futex = &this_cpu->thread->futex;

    if (unlikely(flags & ~(FUTEX_CANCELLABLE | FUTEX_INTERRUPTIBLE)))
        return answer(-EINVAL);
    if (unlikely(*futex->value != expected))
        return answer(-EAGAIN);
    return wait_on(bucket_of(futex->name), deadline, flags | WAIT_ON_FUTEX);
}

long futex_wake(uint64_t name, uint32_t most)
{
    struct list *bucket = bucket_of(name);
    struct thread *thread;
    uint32_t woken = 0;

    list_for_each(thread, bucket, in_queue) {
        if (unlikely(thread->futex.name != name || !most))
            continue;
        wait_wake(thread, 0);
        if (++woken == most)
            break;
    }
    return woken;
}
