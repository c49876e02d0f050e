#include "fd/bell.h"

#include "fd/watches.h"

static uint64_t taken;
uint64_t bells_with_notification;
cap_t bell_notifications[BOARD_BELLS];

int bell_take_spare(void)
{
    uint64_t old = __atomic_load_n(&taken, __ATOMIC_RELAXED);

    do {
        if (old == UINT64_MAX)
            return -ENOMEM;
    } while (!__atomic_compare_exchange_n(&taken, &old, old | (old + 1), true, __ATOMIC_ACQUIRE,
                                          __ATOMIC_RELAXED));
    return __builtin_ctzl(~old);
}

int bell_take(void)
{
    int bell = bell_take_spare();

    if (bell < 0 && kept_set_give_up_bell)
        bell = kept_set_give_up_bell();
    return bell < 0 ? -ENOMEM : bell;
}

void bell_return(int bell)
{
    __atomic_and_fetch(&taken, ~(1ULL << bell), __ATOMIC_RELEASE);
}

static uint64_t made(void)
{
    return __atomic_load_n(&bells_with_notification, __ATOMIC_ACQUIRE);
}

cap_t bell_make_notification(int bell)
{
    cap_t notification = (cap_t)usys_notification_create();
    if (notification < 0)
        return -ENOMEM;
    bell_notifications[bell] = notification;
    __atomic_or_fetch(&bells_with_notification, 1ULL << bell, __ATOMIC_SEQ_CST);
    return notification;
}

int bell_of(cap_t notification)
{
    uint64_t bells = made();

    while (bell_notifications[__builtin_ctzl(bells)] != notification)
        bells &= bells - 1;
    return __builtin_ctzl(bells);
}

void bells_ring(uint64_t bells)
{
    for (bells &= made(); bells; bells &= bells - 1)
        usys_notify(bell_notifications[__builtin_ctzl(bells)]);
}

void bells_after_fork(uint64_t kept)
{
    taken = kept;
    bells_with_notification = 0;
}
