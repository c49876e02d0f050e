/* Turns a program's file into a process that is ready to start. Takes no lock. */
#pragma once

#include <chcore/process.h>

#include "../rewriter/protocol.h"
#include "elf_file.h"
#include "jobs.h"

struct loaded {
    cap_t group;
    uint32_t pid;
    uintptr_t entry;
    uintptr_t start_block; /* its address in the new process */
    bool is_rewritten;     /* in a domain it runs the rewriter's code */
    struct obstacle obstacle;
};

struct load_order {
    struct span file;
    const char *name;
    /* Passed on unread, so it may lie in a client's buffer. With none it gets no capability either.
     */
    const void *start_block;
    size_t start_block_size;
    cap_t on_death;
    badge_t client;                      /* who asked, or 0 if nobody did */
    const struct rewriter_desk *changes; /* what is to differ in a domain, or NULL */
    struct job job; /* one that has a leader is the job of the client that this thread serves */
};

/* On failure nothing is left behind. */
long loader_load(const struct load_order *order, struct loaded *loaded, struct refusal *why);

/* Makes a copy of the client that this thread serves. Of `order` only the name and on_death count.
 */
long loader_fork(const struct load_order *order, struct loaded *loaded);

/* Fills fresh pages of a process, however many. */
long loader_copy(cap_t vmspace, uintptr_t address, const uint8_t *bytes, size_t size,
                 uint32_t flags);

/* Frees a process that was loaded but will not start. */
void loader_discard(const struct loaded *loaded);
