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

struct next futex_wait(uint64_t name, deadline_t deadline, uint32_t flags)
{
    this_cpu->thread->futex = name;
    return wait_on(bucket_of(name), deadline, flags);
}

long futex_wake(uint64_t name, uint32_t most)
{
    struct list *bucket = bucket_of(name);
    struct thread *thread;
    uint32_t woken = 0;

    list_for_each(thread, bucket, in_queue) {
        if (woken == most)
            break;
        if (thread->futex == name) {
            wait_wake(thread, 0);
            woken++;
        }
    }
    return woken;
}
