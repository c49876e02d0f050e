#include "precision.h"

#include <float.h>
#include <math.h>

#include "answers.h"

const char *const type_suffixes[3] = {"f", "", "l"};

static const struct {
    int bits, least_exponent, most_exponent;
    long double greatest, least_normal, least;
} types[] = {
    {FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP, FLT_MAX, FLT_MIN, FLT_TRUE_MIN},
    {DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP, DBL_MAX, DBL_MIN, DBL_TRUE_MIN},
    {LDBL_MANT_DIG, LDBL_MIN_EXP, LDBL_MAX_EXP, LDBL_MAX, LDBL_MIN, LDBL_TRUE_MIN},
};

long double rounded_to(enum type type, long double value)
{
    return type == FLOAT ? (float)value : type == DOUBLE ? (double)value : value;
}

long double random_argument(enum type type, int reach)
{
    const long double specials[] = {0,
                                    0,
                                    INFINITY,
                                    INFINITY,
                                    NAN,
                                    1,
                                    2,
                                    3,
                                    0.5,
                                    types[type].greatest,
                                    types[type].least_normal,
                                    types[type].least};
    long double value = (long double)random_bits() * 0x1p-64L;
    int bits = types[type].bits;

    switch (below(10)) {
    case 0:
    case 1:
        value = PICK(specials);
        break;
    case 2:
        value =
            ldexpl(value, between(types[type].least_exponent - bits, types[type].most_exponent));
        break;
    case 3:
        value = ldexpl(value, between(-bits - 2, bits + 2));
        break;
    case 4:
        value = ldexpl(value - 0.5L, -between(1, bits)) + 1;
        break;
    case 5:
        value = below(2 * (size_t)reach + 1) * 0.5L;
        break;
    case 6:
        /* This comes to the limits of float and long double, as `reach` does to those of double. */
        value *= below(2) ? reach / 8.0L : reach * 16.0L;
        break;
    default:
        value *= reach;
    }
    return rounded_to(type, below(2) ? value : -value);
}

double ulp_error(enum type type, long double value, quad truth, quad size)
{
    int exponent = size != 0 ? ilogbl((long double)size) + 1 : types[type].least_exponent;

    if (exponent < types[type].least_exponent)
        exponent = types[type].least_exponent;
    quad error = (value - truth) / ldexpl(1, exponent - types[type].bits);
    return (double)(error < 0 ? -error : error);
}
