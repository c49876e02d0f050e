/* SIGIO for input: ioctl's FIOASYNC, and fcntl's F_SETOWN and F_GETOWN. */
#pragma once

#include "fd/table.h"

int async_control(struct file *file, enum fd_async what, int value);

/* Whatever makes a socket calls this, so that other programs need not link a thread for it. */
static inline void async_offer(void)
{
    fd_async_control = async_control;
}
