#include "musl/stream.h"

#include <string.h>

static void pass_on(struct engine_stream *stream, const unsigned char *bytes, size_t length)
{
    if (!(stream->flags & F_ERR) && !stream->write(stream, bytes, length))
        stream->flags |= F_ERR;
}

void engine_stream_flush(struct engine_stream *stream)
{
    pass_on(stream, stream->wbase, (size_t)(stream->wpos - stream->wbase));
    stream->wpos = stream->wbase;
}

static void put(struct engine_stream *stream, const void *bytes, size_t length)
{
    if (length > (size_t)(stream->wend - stream->wpos)) {
        engine_stream_flush(stream);
        if (length > stream->buf_size) {
            pass_on(stream, bytes, length);
            return;
        }
    }
    memcpy(stream->wpos, bytes, length);
    stream->wpos += length;
}

void __engine_put_wide(wchar_t character, struct engine_stream *stream)
{
    put(stream, &character, sizeof(character));
}

/* The wide engine has the narrow one write numbers and padding, which are all ASCII. */
static __attribute__((noinline)) void widen(struct engine_stream *stream, const char *text,
                                            size_t length)
{
    for (size_t i = 0; i < length; i++)
        __engine_put_wide(text[i], stream);
}

void __fwritex(const void *bytes, size_t length, struct engine_stream *stream)
{
    if (stream->is_wide)
        widen(stream, bytes, length);
    else
        put(stream, bytes, length);
}

int __engine_print_field(struct engine_stream *stream, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = __engine_print(stream, format, arguments);
    va_end(arguments);
    return length;
}

int __uflow(struct engine_stream *stream)
{
    if (!stream->refill(stream))
        return EOF;
    stream->rpos = stream->buf;
    return *stream->rpos++;
}

bool engine_stream_offer(struct engine_stream *stream, wint_t character)
{
    if (character == WEOF)
        return false;
    stream->wide = character;
    stream->narrow = character < 0x80 ? (unsigned char)character : 0x80;
    stream->buf = &stream->narrow;
    stream->rend = stream->buf + 1;
    return true;
}

wint_t __engine_get_wide(struct engine_stream *stream)
{
    if (stream->rpos != stream->rend)
        stream->rpos++;
    else if (__uflow(stream) == EOF)
        return WEOF;
    return stream->wide;
}

int __engine_scan_field(struct engine_stream *stream, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int count = __engine_scan(stream, format, arguments);
    va_end(arguments);
    return count;
}
