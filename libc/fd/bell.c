#include "fd/bell.h"

static uint64_t taken;
static uint64_t with_notification;
static cap_t notifications[BOARD_BELLS];

int bell_take(void)
{
    uint64_t old = __atomic_load_n(&taken, __ATOMIC_RELAXED);

    do {
        if (old == UINT64_MAX)
            return -ENOMEM;
    } while (!__atomic_compare_exchange_n(&taken, &old, old | (old + 1), true, __ATOMIC_ACQUIRE,
                                          __ATOMIC_RELAXED));
    return __builtin_ctzl(~old);
}

void bell_return(int bell)
{
    __atomic_and_fetch(&taken, ~(1ULL << bell), __ATOMIC_RELEASE);
}

static uint64_t made(void)
{
    return __atomic_load_n(&with_notification, __ATOMIC_ACQUIRE);
}

cap_t bell_notification(int bell)
{
    if (made() >> bell & 1)
        return notifications[bell];

    cap_t notification = (cap_t)usys_notification_create();
    if (notification < 0)
        return -ENOMEM;
    notifications[bell] = notification;
    __atomic_or_fetch(&with_notification, 1ULL << bell, __ATOMIC_SEQ_CST);
    return notification;
}

int bell_of(cap_t notification)
{
    uint64_t bells = made();

    while (notifications[__builtin_ctzl(bells)] != notification)
        bells &= bells - 1;
    return __builtin_ctzl(bells);
}

void bells_ring(uint64_t bells)
{
    for (bells &= made(); bells; bells &= bells - 1)
        usys_notify(notifications[__builtin_ctzl(bells)]);
}

void bells_after_fork(uint64_t kept)
{
    taken = kept;
    with_notification = 0;
}
