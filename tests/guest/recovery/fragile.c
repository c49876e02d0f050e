#include "fragile.h"

#include <stdlib.h>

__attribute__((noipa)) static void fall_over(volatile int *address)
{
    *address = 1;
}

__attribute__((noipa)) static void go_round(enum deed deed)
{
    for (;;) {
        if (deed == SPIN_YIELDING)
            usys_yield();
        if (deed == SPIN_CALLING)
            ask(&back, TELL_PID, 0);
    }
}

static long work(deadline_t end, bool rests)
{
    for (deadline_t rest = deadline_after(20 * MS); clock_now() < end;) {
        if (rests && clock_now() > rest) {
            usys_sleep(deadline_after(10 * MS));
            rest = deadline_after(20 * MS);
        }
    }
    return process_page()->pid;
}

static long handle(uint64_t deed, uint64_t argument, uint64_t w2 __unused, uint64_t w3 __unused,
                   badge_t badge __unused)
{
    static long calls;
    long count = __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);

    switch (deed) {
    case TELL_PID:
        return process_page()->pid;
    case TELL_CALLS:
        return count;
    case CRASH:
        fall_over((volatile int *)argument);
        break;
    case EXIT:
        exit(0);
    case BLOCK:
        return usys_sleep(DEADLINE_NEVER);
    case WORK:
    case WORK_AND_REST:
        return work(argument, deed == WORK_AND_REST);
    case PASS_ON:
        return ask(&back, argument, 0);
    default:
        go_round(deed);
    }
    return -ENOSYS;
}

int fragile_serve(const char *name)
{
    return service_register(name, handle, 0, NULL) < 0 ? 1 : (int)usys_thread_exit();
}
