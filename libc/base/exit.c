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

bool process_is_server;

static int flush_if_writing(struct _reent *reent, FILE *stream)
{
    return stream->_flags & __SWR ? _fflush_r(reent, stream) : 0;
}

void stdio_flush_output(void)
{
    if (_fwalk_sglue)
        _fwalk_sglue(_GLOBAL_REENT, flush_if_writing, &__sglue);
}

/*
 * Moves a file's offset back over what the stream has read ahead, for whoever shares that offset.
 * fflush would do it too, but under the lock that a blocked reader holds.
 */
static int give_back_input(struct _reent *reent, FILE *stream)
{
    /* While `_ub` holds bytes from ungetc, `_r` counts those, and `_ur` the rest. */
    long unread = stream->_r + (stream->_ub._base ? stream->_ur : 0);

    if (stream->_flags & __SRD && unread > 0 && stream->_seek)
        stream->_seek(reent, stream->_cookie, -unread, SEEK_CUR);
    return 0;
}

void stdio_give_back_input(void)
{
    if (_fwalk_sglue)
        _fwalk_sglue(_GLOBAL_REENT, give_back_input, &__sglue);
}

void exit_run_handlers(int status)
{
    static size_t destructors_run;

    if (__call_exitprocs)
        __call_exitprocs(status, NULL);
    while (__fini_array_end - destructors_run != __fini_array_start)
        (*(__fini_array_end - ++destructors_run))();
}

void exit(int status)
{
    exit_run_handlers(status);
    stdio_flush_output();
    stdio_give_back_input();
    _exit(status);
}

void _exit(int status)
{
    usys_cap_group_kill(CAP_SELF, status & 0xff);
    __builtin_trap();
}
