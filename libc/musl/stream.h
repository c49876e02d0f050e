/*
 * The stream that musl's engines for printf, scanf and strtod work on. One lives on the stack for
 * the length of a call, in front of a stream of newlib's or a string. The fields with short names
 * are the ones that musl's sources use.
 */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>
#include <wchar.h>

#include "extended.h"

#define F_ERR 1

struct engine_stream {
    unsigned flags;

    /* Input from rpos to rend is unread. The rest is musl's count of a field's width. */
    unsigned char *buf, *rpos, *rend, *shend;
    off_t shlim, shcnt;
    /* Sets buf and rend around more input, or gives false at its end. */
    bool (*refill)(struct engine_stream *stream);
    /* Wide input comes one character at a time. The engines see `narrow` in its place. */
    wint_t wide;
    unsigned char narrow;

    /* Output gathers from wbase to wpos, and has room until wend. */
    unsigned char *wbase, *wpos, *wend;
    size_t buf_size;
    /* Passes output on, and gives false if that failed. */
    bool (*write)(struct engine_stream *stream, const unsigned char *bytes, size_t length);
    bool is_wide;

    void *origin; /* for refill and write */
};

int __engine_print(struct engine_stream *stream, const char *format, va_list arguments);
int __engine_print_wide(struct engine_stream *stream, const wchar_t *format, va_list arguments);
/* One field of either. `flags` are musl's, and `conversion` is the letter. */
int __engine_print_float(struct engine_stream *stream, struct extended number, int width,
                         int precision, int flags, int conversion);
int __engine_scan(struct engine_stream *stream, const char *format, va_list arguments);
int __engine_scan_wide(struct engine_stream *stream, const wchar_t *format, va_list arguments);
void __shlim(struct engine_stream *stream, off_t limit);
/* `type` is 0, 1 or 2 for float, double or long double, whose precision the result has. */
long double __floatscan(struct engine_stream *stream, int type, int may_back_up);
unsigned long long __intscan(struct engine_stream *stream, unsigned base, int may_back_up,
                             unsigned long long limit);

/* The engines call these, which are in stream.c. */
void __fwritex(const void *bytes, size_t length, struct engine_stream *stream);
void __engine_put_wide(wchar_t character, struct engine_stream *stream);
int __engine_print_field(struct engine_stream *stream, const char *format, ...);
int __uflow(struct engine_stream *stream);
wint_t __engine_get_wide(struct engine_stream *stream);
int __engine_scan_field(struct engine_stream *stream, const char *format, ...);

/* Passes on what has gathered, even if that is nothing. */
void engine_stream_flush(struct engine_stream *stream);

/* For a refill function of wide input. Gives false for WEOF. */
bool engine_stream_offer(struct engine_stream *stream, wint_t character);
