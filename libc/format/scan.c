/*
 * Joins newlib's streams to musl's engines for scanf and wscanf. Each of newlib's functions of
 * those families ends in one of these. A name with an `i` is newlib's variant for integers.
 */
#include <stdio.h>

#include "format/newlib.h"
#include "musl/stream.h"

static bool refill_nothing(struct engine_stream *stream __unused)
{
    return false;
}

/* The engine reads straight from newlib's buffer, all of which counts as read until it is done. */
static bool refill_from_file(struct engine_stream *stream)
{
    FILE *file = stream->origin;

    if (file->_r <= 0 && __srefill_r(_REENT, file) == EOF)
        return false;
    stream->buf = file->_p;
    stream->rend = file->_p += file->_r;
    file->_r = 0;
    return true;
}

static bool refill_from_wide_string(struct engine_stream *stream)
{
    const wchar_t *next = stream->origin;

    if (!*next)
        return false;
    stream->origin = (void *)(next + 1);
    return engine_stream_offer(stream, (wint_t)*next);
}

static bool refill_from_wide_file(struct engine_stream *stream)
{
    return engine_stream_offer(stream, fgetwc_unlocked(stream->origin));
}

static void begin(struct engine_stream *stream, bool (*refill)(struct engine_stream *),
                  void *origin)
{
    stream->buf = stream->rpos = stream->rend = &stream->narrow;
    stream->refill = refill;
    stream->origin = origin;
}

int __ssvfscanf_r(struct _reent *reent __unused, FILE *string, const char *format,
                  va_list arguments)
{
    struct engine_stream stream;

    begin(&stream, refill_nothing, NULL);
    stream.buf = stream.rpos = string->_p;
    stream.rend = string->_p + string->_r;
    return __engine_scan(&stream, format, arguments);
}

int __ssvfwscanf_r(struct _reent *reent __unused, FILE *string, const wchar_t *format,
                   va_list arguments)
{
    struct engine_stream stream;

    begin(&stream, refill_from_wide_string, string->_p);
    return __engine_scan_wide(&stream, format, arguments);
}

int vfscanf(FILE *file, const char *format, va_list arguments)
{
    struct engine_stream stream;

    begin(&stream, refill_from_file, file);
    flockfile(file);
    int count = orient(file, false) ? __engine_scan(&stream, format, arguments) : EOF;
    if (stream.rpos != stream.rend) {
        file->_p = stream.rpos;
        file->_r = (int)(stream.rend - stream.rpos);
    }
    funlockfile(file);
    return count;
}

int vfwscanf(FILE *file, const wchar_t *format, va_list arguments)
{
    struct engine_stream stream;

    begin(&stream, refill_from_wide_file, file);
    flockfile(file);
    int count = orient(file, true) ? __engine_scan_wide(&stream, format, arguments) : EOF;
    if (stream.rpos != stream.rend)
        ungetwc(stream.wide, file);
    funlockfile(file);
    return count;
}

int _vfscanf_r(struct _reent *reent __unused, FILE *file, const char *format, va_list arguments)
{
    return vfscanf(file, format, arguments);
}

int _vfwscanf_r(struct _reent *reent __unused, FILE *file, const wchar_t *format, va_list arguments)
{
    return vfwscanf(file, format, arguments);
}

ALIAS(__ssvfiscanf_r, __ssvfscanf_r);
ALIAS(__svfscanf_r, _vfscanf_r);
ALIAS(__svfiscanf_r, _vfscanf_r);
ALIAS(__svfwscanf_r, _vfwscanf_r);
ALIAS(_vfiscanf_r, _vfscanf_r);
ALIAS(vfiscanf, vfscanf);
