/*
 * powl. musl's multiplies the rounding error of its logarithm by the exponent, and so can be
 * thousands of ulp off. This one works with 113 bits, and leaves only the special values to musl's.
 * It has the name under which math/errors.c and musl's own functions call powl.
 */
#include <math.h>

typedef __float128 quad;

long double __musl_rough_powl(long double x, long double y);
long double __musl_scalbnl(long double x, int exponent);

#define OUT_OF_RANGE 20000 /* as a power of two */
#define LN2 ((quad)0x0.b17217f7d1cf79abp0L + 0x0.c9e3b39803f2f6afp-64L)

/* Of a positive number. The series is that of 2 atanh(s), where s is at most 0.18. */
static quad binary_logarithm(long double x)
{
    int exponent;
    long double fraction = frexpl(x, &exponent);

    if (fraction < M_SQRT1_2l) {
        fraction *= 2;
        exponent--;
    }
    quad s = ((quad)fraction - 1) / ((quad)fraction + 1), square = s * s, sum = 0;
    for (int n = 37; n > 0; n -= 2)
        sum = sum * square + (quad)1 / n;
    return exponent + 2 * s * sum / LN2;
}

/* Of a number between -1 and 1. */
static quad power_of_two(quad x)
{
    quad natural = x * LN2, sum = 1;

    for (int n = 22; n > 0; n--)
        sum = sum * natural / n + 1;
    return sum;
}

long double __musl_powl(long double x, long double y)
{
    /* From 2^80 on, the power of any number but 1 is far out of range. */
    if (x == 0 || !isfinite(x) || !isless(fabsl(y), 0x1p80L) || (x < 0 && y != truncl(y)))
        return __musl_rough_powl(x, y);

    quad power = binary_logarithm(fabsl(x)) * y;
    if (power > OUT_OF_RANGE || power < -OUT_OF_RANGE)
        power = power > 0 ? OUT_OF_RANGE : -OUT_OF_RANGE;
    int whole = (int)power;
    long double size = (long double)power_of_two(power - whole);

    return __musl_scalbnl(x < 0 && y / 2 != truncl(y / 2) ? -size : size, whole);
}
