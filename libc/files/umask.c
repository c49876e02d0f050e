#include "files/umask.h"

static mode_t mask = S_IWGRP | S_IWOTH;

mode_t creation_mask(void)
{
    return __atomic_load_n(&mask, __ATOMIC_RELAXED);
}

mode_t umask(mode_t new_mask)
{
    return __atomic_exchange_n(&mask, new_mask & ACCESSPERMS, __ATOMIC_RELAXED);
}
