/* What the calls on a semaphore need of a named one, whose value the `fs` server keeps. */
#pragma once

#include <semaphore.h>

#include <chcore/syscall.h>

/*
 * Adds `change`, which is -1, 0 or 1, first waiting while that would make the value negative. Gives
 * the value or a negated errno. Weak, so that only a program that calls sem_open links it.
 */
long named_semaphore_add(sem_t *semaphore, int change, deadline_t deadline) __attribute__((weak));
