/*
 * What a whole program uses. Its code is decoded from end to end, as a compiler lays it out. Data
 * among the instructions could put the decoder out of step, so any sign of that gives
 * USES_EVERYTHING: bytes that do not decode, code that is read as data, and a symbol, a branch or a
 * pointer that leads into the middle of an instruction.
 */
#pragma once

#include <elf/binary.h>

/* `doubt` gets the address of such a sign, or 0. Exits with status 2 for want of memory. */
uint32_t program_uses(const struct binary *binary, uint64_t *doubt);
