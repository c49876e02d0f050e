/*
 * The end of a program. newlib's exit() would not do: it flushes only if the global reent has been
 * used, which no thread here does, and it closes stdin, whose lock a blocked reader holds for ever.
 */
#include "base/exit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <chcore/syscall.h>

#define HIDDEN __attribute__((visibility("hidden")))

typedef void destructor(void);
extern destructor *const __fini_array_start[] HIDDEN, *const __fini_array_end[] HIDDEN;

/* Weak, so that a program that uses neither atexit nor stdio links neither. */
void __call_exitprocs(int status, void *library) __attribute__((weak));
int _fwalk(struct _reent *reent, int (*visit)(FILE *)) __attribute__((weak));
#pragma weak fflush

static int flush_if_writing(FILE *stream)
{
    return stream->_flags & __SWR ? fflush(stream) : 0;
}

void stdio_flush_output(void)
{
    if (_fwalk)
        _fwalk(_GLOBAL_REENT, flush_if_writing);
}

void exit(int status)
{
    if (__call_exitprocs)
        __call_exitprocs(status, NULL);
    for (destructor *const *entry = __fini_array_end; entry != __fini_array_start;)
        (*--entry)();
    stdio_flush_output();
    _exit(status);
}

void _exit(int status)
{
    usys_cap_group_kill(CAP_SELF, status & 0xff);
    __builtin_trap();
}
