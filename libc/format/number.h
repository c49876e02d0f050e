/* Puts a string in front of musl's scanners for numbers, and finds where they stopped. */
#pragma once

#include <stdint.h>
#include <wctype.h>

#include "musl/stream.h"

static inline size_t number_length(const struct engine_stream *stream)
{
    return (size_t)(stream->shcnt + (stream->rpos - stream->buf));
}

/* The scanners stop at the null byte, so the text needs no end. */
static inline void number_begin(struct engine_stream *stream, const char *text)
{
    stream->buf = stream->rpos = (unsigned char *)text;
    stream->rend = (unsigned char *)UINTPTR_MAX;
    __shlim(stream, 0);
}

static inline void number_end(const struct engine_stream *stream, const char *text, char **end)
{
    if (end)
        *end = (char *)text + number_length(stream);
}

/* The null character is offered too, since a scanner cannot back up from the end of its input. */
static inline bool wide_number_refill(struct engine_stream *stream)
{
    const wchar_t *next = stream->origin;
    wint_t character = (wint_t)*next;

    stream->origin = (void *)(next + 1);
    return engine_stream_offer(stream, iswspace(character) ? ' '
                                       : character == WEOF ? 0
                                                           : character);
}

static inline void wide_number_begin(struct engine_stream *stream, const wchar_t *text)
{
    stream->buf = stream->rpos = stream->rend = &stream->narrow;
    stream->refill = wide_number_refill;
    stream->origin = (void *)text;
    __shlim(stream, 0);
}

static inline void wide_number_end(const struct engine_stream *stream, const wchar_t *text,
                                   wchar_t **end)
{
    if (end)
        *end = (wchar_t *)text + number_length(stream);
}
