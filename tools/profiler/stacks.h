/*
 * Counts how often each block of code ran under each chain of calls. The caller serializes.
 *
 * A plugin cannot read registers, but it sees where a CALL stores and where a RET loads. So there
 * is a shadow stack for each real one, found by that address, and threads need not be followed.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* A block that ran, or made a call, under a chain of calls. 0 is the empty chain. */
typedef uint32_t node_t;

void stacks_count(node_t chain, uint32_t block);

/* Each gives the chain that then holds. `address` is that of the return address, on `stack`. */
node_t stacks_call(uint64_t stack, uint64_t address, uint32_t block);
node_t stacks_return(uint64_t stack, uint64_t address);

void stacks_forget_counts(void);

/* A line "node PARENT BLOCK RUNS" for each, from node 1 on. */
void stacks_write(FILE *out);

/* realloc, or the end of the emulator. */
void *resized(void *memory, size_t bytes);
