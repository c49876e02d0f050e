/*
 * Floating-point numbers taken apart with integer instructions, for printf. Nearly every program
 * links printf, and one x87 or SSE calculation in it would make all their gates dearer.
 */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#define EXTENDED_POINT 63 /* the significand has this many bits after its point */

enum extended_kind {
    EXTENDED_FINITE,
    EXTENDED_INFINITE,
    EXTENDED_NAN
};

/* A finite number is significand * 2 ** (exponent - EXTENDED_POINT). */
struct extended {
    uint64_t significand; /* its top bit is set, unless the number is zero */
    int16_t exponent;
    uint8_t kind;
    bool is_negative;
};

/* These take the place of va_arg. */
struct extended extended_from_double(va_list *arguments);
struct extended extended_from_long_double(va_list *arguments);

/*
 * Whether dropping some digits, not all zero, makes the last one that is kept go up, in the present
 * rounding mode. `beyond_half` is below, at or above 0 as they are to half a unit of that digit.
 */
bool extended_rounds_up(bool is_negative, bool is_odd, int beyond_half);
