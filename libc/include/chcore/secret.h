/* Numbers that a server's clients must not be able to guess. */
#pragma once

#include <stdint.h>

/*
 * From getentropy. On a CPU without RDRAND, which has no domains either, it is made from the clock:
 * that keeps the system working, and is no defence against a determined client.
 */
uint64_t secret_word(void);
