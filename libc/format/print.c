/*
 * Joins newlib's streams to musl's engines for printf and wprintf. Each of newlib's functions of
 * those families ends in one of the four here. A name with an `i` is newlib's variant for integers.
 */
#include <stdio.h>

#include "format/newlib.h"
#include "musl/stream.h"

typedef bool writer(struct engine_stream *stream, const unsigned char *bytes, size_t length);

/* Output gathers first, so that an unbuffered stream gets a short message in one write. */
static int print(FILE *file, writer *write, bool is_wide, const void *format, va_list arguments)
{
    _Alignas(wchar_t) unsigned char gathered[BUFSIZ];
    struct engine_stream stream;

    stream.flags = 0;
    stream.wbase = stream.wpos = gathered;
    stream.wend = gathered + sizeof(gathered);
    stream.buf_size = sizeof(gathered);
    stream.write = write;
    stream.is_wide = is_wide;
    stream.origin = file;

    int length = is_wide ? __engine_print_wide(&stream, format, arguments)
                         : __engine_print(&stream, format, arguments);
    engine_stream_flush(&stream);
    return stream.flags & F_ERR ? -1 : length;
}

static bool write_string(struct engine_stream *stream, const unsigned char *bytes, size_t length)
{
    return __ssputs_r(_REENT, stream->origin, (const char *)bytes, length) == 0;
}

static bool write_file(struct engine_stream *stream, const unsigned char *bytes, size_t length)
{
    return fwrite_unlocked(bytes, 1, length, stream->origin) == length;
}

static bool write_wide_file(struct engine_stream *stream, const unsigned char *bytes, size_t length)
{
    const wchar_t *text = (const wchar_t *)bytes;

    for (size_t i = 0; i < length / sizeof(*text); i++) {
        if (fputwc_unlocked(text[i], stream->origin) == WEOF)
            return false;
    }
    return true;
}

int _svfprintf_r(struct _reent *reent __unused, FILE *string, const char *format, va_list arguments)
{
    return print(string, write_string, false, format, arguments);
}

int _svfwprintf_r(struct _reent *reent __unused, FILE *string, const wchar_t *format,
                  va_list arguments)
{
    return print(string, write_string, true, format, arguments);
}

int vfprintf(FILE *file, const char *format, va_list arguments)
{
    flockfile(file);
    int length = orient(file, false) ? print(file, write_file, false, format, arguments) : -1;
    funlockfile(file);
    return length;
}

int vfwprintf(FILE *file, const wchar_t *format, va_list arguments)
{
    flockfile(file);
    int length = orient(file, true) ? print(file, write_wide_file, true, format, arguments) : -1;
    funlockfile(file);
    return length;
}

int _vfprintf_r(struct _reent *reent __unused, FILE *file, const char *format, va_list arguments)
{
    return vfprintf(file, format, arguments);
}

int _vfwprintf_r(struct _reent *reent __unused, FILE *file, const wchar_t *format,
                 va_list arguments)
{
    return vfwprintf(file, format, arguments);
}

ALIAS(_svfiprintf_r, _svfprintf_r);
ALIAS(_vfiprintf_r, _vfprintf_r);
ALIAS(vfiprintf, vfprintf);
