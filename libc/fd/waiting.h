/* O_NONBLOCK on a file that `socket` or `pipe` keeps, which moves there when the file is shared. */
#pragma once

#include <chcore/fd.h>
#include <chcore/proto/net.h>

/* Makes the server's `waiting` call. */
typedef long waiting_call(const struct file *file, enum net_waiting waiting);

/* For a file that is about to be shared for the first time. */
void waiting_hand_over(struct file *file, waiting_call *call);

/* The `change_flags` of a file that is shared. */
int waiting_change_flags(struct file *file, int mask, int flags, waiting_call *call);
