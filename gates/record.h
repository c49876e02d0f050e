/*
 * What a process knows about one thread: the page above that thread's stack in the process.
 *
 * Gates and the kernel keep the same records, so a call that began one way can return the other
 * way. A record lies in its owner's memory: writing to it proves who is running, and what it says
 * binds only its owner. Assembly includes this.
 */
#pragma once

#define RECORD_STACK 0
#define RECORD_WAITING 8
#define RECORD_ENTERED 12
#define RECORD_CALLS 128

#define SSE_CONTROL_DEFAULT 0x1f80
#define X87_CONTROL_DEFAULT 0x037f

#ifndef __ASSEMBLER__

#include <stddef.h>
#include <stdint.h>

#include <uapi/upcall.h>

/* A link names an endpoint of the record's owner: its number plus one. */
#define LINK_NONE 0u
#define LINK_HOME 0xffffffffu /* the thread was born here */

#define RECORD_ENDPOINTS 496

/* The call that the timer last found the thread in, and for how long it has kept doing so. */
struct spin_tally {
    uint64_t badge;
    uint64_t calls;
    uint64_t blocks;
    uint64_t ns;
};

struct call_record {
    volatile uint64_t stack;   /* while waiting: points at the address to return to */
    volatile uint32_t waiting; /* the link that the thread left by */
    volatile uint32_t entered; /* the link that the thread came in by */
    uint32_t ring3_pkru;       /* for programs that use protection keys themselves */
    struct spin_tally spin;
    uint32_t *end_flag, *end_bell; /* a struct end_notice, which the kernel reads */
    struct upcall_words upcall;
    uint64_t cpu_ns; /* that the thread has spent in this process */
    _Alignas(RECORD_CALLS) uint64_t calls[RECORD_ENDPOINTS]; /* served, by endpoint */
};

_Static_assert(offsetof(struct call_record, stack) == RECORD_STACK &&
                   offsetof(struct call_record, waiting) == RECORD_WAITING &&
                   offsetof(struct call_record, entered) == RECORD_ENTERED &&
                   offsetof(struct call_record, calls) == RECORD_CALLS &&
                   sizeof(struct call_record) == 4096,
               "the templates rely on this layout");

#endif
