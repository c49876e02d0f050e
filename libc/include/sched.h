/* newlib's, and what it declares only for systems that can change a process's policy. */
#pragma once

#include_next <sched.h>

int sched_get_priority_min(int policy);
int sched_get_priority_max(int policy);
