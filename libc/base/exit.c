/*
 * The end of a program. newlib's exit() would not do: it closes stdin, whose lock a blocked reader
 * holds for ever.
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
#pragma weak _fwalk_sglue
#pragma weak __sglue
#pragma weak _fflush_r

static int flush_if_writing(struct _reent *reent, FILE *stream)
{
    return stream->_flags & __SWR ? _fflush_r(reent, stream) : 0;
}

void stdio_flush_output(void)
{
    if (_fwalk_sglue)
        _fwalk_sglue(_GLOBAL_REENT, flush_if_writing, &__sglue);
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
