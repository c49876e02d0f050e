/*
 * A program's file, which procmgr keeps for as long as the process lives, to name addresses in
 * backtraces and refusals. No client can change the bytes. Takes no lock.
 *
 * The copies share a sixteenth of memory. Without a bound a client could make procmgr one of the
 * large processes, which the kernel ends first when memory runs out.
 */
#pragma once

#include <chcore/process.h>

#include "elf_file.h"

struct program {
    struct elf_file file;
    void *copy; /* NULL if the bytes are the boot image's */
};

long program_find(struct program *program, const char *path, struct refusal *why);
/* Copies the first `size` bytes of a client's pmo. */
long program_copy(struct program *program, cap_t pmo, size_t size, struct refusal *why);
/* Once it runs: frees the copy if memory for copies is getting short, so that others can start. */
void program_settle(struct program *program);
void program_free(struct program *program);
