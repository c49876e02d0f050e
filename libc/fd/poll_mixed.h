/* Waiting for files of several kinds at once, or for those that have only a board to ask. */
#pragma once

#include <chcore/fd.h>

/* As the operation `poll`, for any kinds. Each run of one kind is asked together. */
int poll_mixed(struct poll_entry *entries, size_t count, deadline_t deadline);

/* As `poll_arm` and `poll_disarm`, for any kinds that have no board. */
int poll_arm_kinds(struct poll_entry *entries, size_t count, cap_t notification);
void poll_disarm_kinds(struct poll_entry *entries, size_t count, cap_t notification);
