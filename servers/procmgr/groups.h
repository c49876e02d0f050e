/*
 * Process groups and sessions. Each program that procmgr starts leads a session, and each that the
 * console's shell starts leads a group. Any other child stays in its parent's. Needs the table's
 * lock.
 */
#pragma once

#include "table.h"

void groups_join(struct process *child, const struct process *parent);

bool group_is_in_session(uint32_t group, uint32_t session);

/* The group that tcsetpgrp has given the console to, if a process that has the console is in it; or
 * 0. */
uint32_t groups_foreground(void);
