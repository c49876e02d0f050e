/* Turns a program's file into a process that is ready to start. Takes no lock. */
#pragma once

#include <chcore/process.h>

#include "elf_file.h"
#include "obstacle.h"

struct loaded {
    cap_t group;
    uint32_t pid;
    uintptr_t entry;
    uintptr_t start_block; /* its address in the new process */
    struct obstacle obstacle;
};

struct load_order {
    struct elf_file file;
    const char *name;
    const void *start_block; /* passed on unread, so it may lie in a client's buffer */
    size_t start_block_size;
    cap_t on_death;
};

/* On failure nothing is left behind. */
long loader_load(const struct load_order *order, struct loaded *loaded, struct refusal *why);

/* Frees a process that was loaded but will not start. */
void loader_discard(const struct loaded *loaded);
