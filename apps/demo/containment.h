/* The demo's last step: a server that misbehaves. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MISCHIEF_COUNT 3

/*
 * Has a new server, placed as the victim is, try one thing, and prints what became of it. False if
 * it was not contained.
 */
bool show_mischief(unsigned number, uint32_t victim);
