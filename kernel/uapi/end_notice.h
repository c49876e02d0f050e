/* How a process learns that a thread which has visited it has ended, in whichever process. */
#pragma once

#include <stdint.h>

#define END_NOTICE_OFFSET 56 /* from AREA_RECORD, in that thread's area */

/*
 * If these are set when the thread ends, the kernel writes 1 to both words, `flag` first, and wakes
 * one thread from a futex wait on `bell`. That word must be in private memory.
 */
struct end_notice {
    uint32_t *flag;
    uint32_t *bell;
};
