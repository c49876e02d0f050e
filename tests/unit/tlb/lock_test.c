/* The kernel's lock, with threads for CPUs. */
#include <arch/apic.h>
#include <arch/lock.h>

/* Last, since the host's error numbers must replace the kernel's. */
#include <cases.h>
#include <pthread.h>

#define WAITERS 4

static uintptr_t order[WAITERS + 1];
static size_t served;

void apic_send(uint32_t apic_id, uint32_t message)
{
    FAIL("vector %u was sent to %u, though nobody was poked", message, apic_id);
}

static void *take_turn(void *number)
{
    kernel_lock();
    order[served++] = (uintptr_t)number;
    kernel_unlock();
    return NULL;
}

/* The holder asks again at once, which with a lock that is not fair would put it first. */
TEST(the_lock_serves_cpus_in_the_order_in_which_they_asked)
{
    static struct cpu cpu;
    pthread_t waiters[WAITERS];

    host_cpu = (char *)&cpu;
    kernel_lock();
    for (uintptr_t i = 0; i < WAITERS; i++) {
        pthread_create(&waiters[i], NULL, take_turn, (void *)i);
        while (__atomic_load_n(&the_lock.next, __ATOMIC_ACQUIRE) != i + 2)
            sched_yield();
    }
    CHECK_EQ(served, 0);
    kernel_unlock();
    take_turn((void *)WAITERS);
    for (size_t i = 0; i < WAITERS; i++)
        pthread_join(waiters[i], NULL);
    for (size_t i = 0; i <= WAITERS; i++)
        CHECK_EQ(order[i], i);
}
