/*
 * A program's file, which procmgr keeps for as long as the process lives, to name addresses in
 * backtraces and refusals. No client can change the bytes. Takes no lock.
 *
 * A copy may take a sixteenth of memory. The client pays for it while the program is being started,
 * and the copies that procmgr keeps after that share a thirty-second.
 */
#pragma once

#include <chcore/process.h>

#include "elf_file.h"

struct program {
    struct span file;
    void *copy; /* NULL if the bytes are the boot image's */
};

long program_find(struct program *program, const char *path, struct refusal *why);
/* Copies the first `size` bytes of a client's pmo. The caller gives back the client's charge. */
long program_copy(struct program *program, badge_t client, cap_t pmo, size_t size,
                  struct refusal *why);
/* Once it runs: frees the copy if memory for copies is getting short. */
void program_settle(struct program *program);
void program_free(struct program *program);
