/*
 * What the library's parts do about a fork. Only the forking thread goes on in the child, so no
 * lock there may stay held by another. The functions are weak, so that fork links none of those
 * parts.
 */
#pragma once

#include <stdbool.h>

/* For a static lock, or other state, that is all zero again in the child. */
#define ZEROED_BY_FORK __attribute__((section("zeroed_by_fork")))

/* The heap and the list of mappings must be whole when they are copied, so fork holds their locks.
 */
void heap_hold(bool holds) __attribute__((weak));
bool mappings_hold(bool holds) __attribute__((weak)); /* gives whether a file is mapped */

/* In the child. */
void threads_after_fork(void) __attribute__((weak));
void streams_after_fork(void) __attribute__((weak));
int mappings_after_fork(void) __attribute__((weak));
