/* The spaces of placement `shared`, which are opened as they are needed. */
#pragma once

#include <object/cap_group.h>

/* Sets the placement's `refused`, at boot. */
void shared_start(void);

/* The space of that number, or NULL. Number 0 asks for any that has room for the process. */
struct space *shared_find_space(const struct cap_group *group, uint32_t number);

/* After a member has left: another pays for the root table, or the space closes. */
void shared_leave(struct space *space);
