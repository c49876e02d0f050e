/*
 * The trace that the boot option trace=on records. It lies in one range of physical memory, which
 * the host finds by its magic and reads after the machine has stopped.
 */
#pragma once

#include <stdint.h>

#define TRACE_MAGIC "ChCore trace v1" /* at the start of a page */

enum trace_kind {
    TRACE_START,   /* text: the name; detail: the placement */
    TRACE_END,     /* detail: the exit status */
    TRACE_CALL,    /* words: the first word, the client's pid; detail: the carrier */
    TRACE_RETURN,  /* words: the result */
    TRACE_MIGRATE, /* words: the ticks it took, the key; detail: the placement */
    TRACE_FAULT,   /* words: the address, the instruction's; detail: 1 if it was fatal */
};

struct trace_event {
    uint64_t ns;
    uint32_t pid;      /* of the process that it happened in, or to */
    uint32_t home_pid; /* of the running thread */
    uint16_t thread;
    uint8_t cpu;
    uint8_t kind;
    int32_t detail;
    union {
        uint64_t words[2];
        char text[32];
    };
};

struct trace_buffer {
    char magic[16];
    uint64_t count;
    uint64_t dropped; /* once it was full */
    struct trace_event events[];
};
