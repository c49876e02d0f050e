/*
 * Writes the rewritten ELF file. Nothing in the old one moves. After it come a new table of program
 * headers, in a read-only segment, and the trampolines, in a segment above all others.
 */
#pragma once

#include "code.h"

/* Where the trampolines will be loaded; 0 if there is no room for them. */
uint64_t output_trampoline_address(const struct binary *binary);

/* Gives memory from malloc, or NULL for want of it. */
uint8_t *output_build(const struct code *code, struct span trampolines, size_t *size);
