/* The three floating types, for the cases of <math.h> and <complex.h>. */
#pragma once

#include <stddef.h>

/* Linux also computes each result with 113 bits, which is taken for the true one. */
typedef __float128 quad;

enum type {
    FLOAT,
    DOUBLE,
    LONG_DOUBLE,
    QUAD
};

extern const char *const type_suffixes[3];

long double rounded_to(enum type type, long double value);

/* A number of that type: a special one, one of any size, or most often one of up to `reach`. */
long double random_argument(enum type type, int reach);

/* How far `value` is from `truth`, in units of the last place of a number as great as `size`. */
double ulp_error(enum type type, long double value, quad truth, quad size);
