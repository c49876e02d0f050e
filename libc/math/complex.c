/*
 * The functions of <complex.h> that are more than a formula on others. newlib lacks most of them
 * for long double and musl computes those in double, and the inverse functions of both lose digits
 * and sides of branch cuts. These use long double throughout, and round for the other two types.
 *
 * The formulas are from W. Kahan, "Branch Cuts for Complex Elementary Functions". Infinities and
 * NaNs give the values of ISO C's Annex G.
 */
#include <complex.h>
#include <math.h>
#include <stdbool.h>

typedef long double real;
typedef long double complex number;

/* Beyond this, 1 is nothing beside a number's square. */
#define LARGE 0x1p40L
/* Beyond this, the exponential is near to overflow, though its product with a sine may not be. */
#define NEAR_OVERFLOW 11000

static number swapped(number z)
{
    return CMPLXL(cimagl(z), creall(z));
}

/* A product in which a zero wins even over an infinity or a NaN. */
static real times(real a, real b)
{
    return a == 0 || b == 0 ? copysignl(0, a) * copysignl(0, b) : a * b;
}

/* `scale` times the exponential of x + iy, for a great x. */
static number great_exponential(real x, real y, real scale)
{
    real root = expl(x / 2);

    return CMPLXL(times(times(root, cosl(y)) * scale, root),
                  times(times(root, sinl(y)) * scale, root));
}

number cexpl(number z)
{
    real x = creall(z), y = cimagl(z);

    if (isinf(x) && !isfinite(y))
        return x < 0 ? CMPLXL(0, copysignl(0, y)) : CMPLXL(x, y - y);
    if (isgreater(x, NEAR_OVERFLOW))
        return great_exponential(x, y, 1);
    real size = expl(x);
    return CMPLXL(size * cosl(y), y == 0 ? y : size * sinl(y));
}

/* cosh(z), or sinh(z) if `is_odd`. */
static number hyperbolic(number z, bool is_odd)
{
    real x = creall(z), y = cimagl(z), sign = copysignl(1, x);

    if (isinf(x) && !isfinite(y))
        return CMPLXL(INFINITY, y - y);
    if (isgreater(fabsl(x), NEAR_OVERFLOW)) {
        number half = great_exponential(fabsl(x), y, 0.5L);
        return CMPLXL(creall(half) * (is_odd ? sign : 1), cimagl(half) * (is_odd ? 1 : sign));
    }
    real even = coshl(x), odd = sinhl(x);
    return CMPLXL(times(is_odd ? odd : even, cosl(y)), times(is_odd ? even : odd, sinl(y)));
}

number ccoshl(number z)
{
    return hyperbolic(z, false);
}

number csinhl(number z)
{
    return hyperbolic(z, true);
}

number ctanhl(number z)
{
    real x = creall(z), y = cimagl(z);

    if (isinf(x) && !isfinite(y))
        return CMPLXL(copysignl(1, x), copysignl(0, y));
    if (isnan(x) || !isfinite(y))
        return CMPLXL(x == 0 ? x : NAN, y == 0 ? y : y - y + x);
    if (fabsl(x) > 24)
        return CMPLXL(copysignl(1, x), 4 * sinl(y) * cosl(y) * expl(-2 * fabsl(x)));

    real tangent = tanl(y), secant_squared = 1 + tangent * tangent, sine = sinhl(x);
    real divisor = 1 + secant_squared * sine * sine;
    return CMPLXL(secant_squared * coshl(x) * sine / divisor, tangent / divisor);
}

/* An even power of two that brings z away from the ends of the range. */
static int safe_exponent(number z)
{
    real size = fmaxl(fabsl(creall(z)), fabsl(cimagl(z)));

    return isgreater(size, 0x1p16000L) ? -4 : isless(size, 0x1p-16000L) ? 200 : 0;
}

number csqrtl(number z)
{
    int exponent = safe_exponent(z);
    real x = creall(z), y = cimagl(z);

    if (isinf(y))
        return CMPLXL(INFINITY, y);
    if (x == 0 && y == 0)
        return CMPLXL(0, y);

    real a = ldexpl(fabsl(x), exponent), b = ldexpl(y, exponent);
    real greater = ldexpl(sqrtl((a + hypotl(a, b)) / 2), -exponent / 2);
    if (isinf(x))
        greater = INFINITY;
    real lesser = fabsl(y) / (2 * greater);
    return isless(x, 0) ? CMPLXL(lesser, copysignl(greater, y))
                        : CMPLXL(greater, copysignl(lesser, y));
}

static real log_of_size(number z)
{
    int exponent = safe_exponent(z);
    real a = fabsl(creall(z)), b = fabsl(cimagl(z));
    real size = hypotl(ldexpl(a, exponent), ldexpl(b, exponent));

    if (exponent || !(isgreater(size, 0.75L) && isless(size, 1.5L)))
        return logl(size) - exponent * M_LN2l;
    real greater = fmaxl(a, b), lesser = fminl(a, b);
    return log1pl((greater - 1) * (greater + 1) + lesser * lesser) / 2;
}

number clogl(number z)
{
    return CMPLXL(log_of_size(z), cargl(z));
}

static bool is_moderate(number z)
{
    return isless(fabsl(creall(z)), LARGE) && isless(fabsl(cimagl(z)), LARGE);
}

/* The arc sine and the arc cosine have the same imaginary part but for its sign. */
static number arc(number z, bool is_cosine)
{
    real x = creall(z), y = cimagl(z), angle, height;

    if (is_moderate(z)) {
        number minus = csqrtl(CMPLXL(1 - x, -y)), plus = csqrtl(CMPLXL(1 + x, y));

        height = asinhl(creall(minus) * cimagl(plus) - cimagl(minus) * creall(plus));
        angle = is_cosine ? 2 * atan2l(creall(minus), creall(plus))
                          : atan2l(x, creall(minus) * creall(plus) - cimagl(minus) * cimagl(plus));
    } else {
        real rise = x == 0 ? 1 : fabsl(y);

        height = log_of_size(z) + M_LN2l;
        angle = is_cosine ? atan2l(rise, x) : atan2l(x, rise);
    }
    return CMPLXL(angle, copysignl(height, is_cosine ? -y : y));
}

number casinl(number z)
{
    return arc(z, false);
}

number cacosl(number z)
{
    return arc(z, true);
}

number casinhl(number z)
{
    return swapped(arc(swapped(z), false));
}

number cacoshl(number z)
{
    number angle = arc(z, true);

    return CMPLXL(fabsl(cimagl(angle)), copysignl(creall(angle), cimagl(z)));
}

number catanhl(number z)
{
    real x = creall(z), y = cimagl(z), a = fabsl(x), quarter_turn = copysignl(M_PI_2l, y);

    if (x == 0)
        return CMPLXL(x, atanl(y));
    if (isinf(x) || isinf(y))
        return CMPLXL(copysignl(0, x), isnan(y) ? y : quarter_turn);
    if (isnan(x) || isnan(y))
        return CMPLXL(x + y, x + y);
    if (!is_moderate(z)) {
        real size = hypotl(x / 2, y / 2);
        return CMPLXL(x / size / size / 4, quarter_turn - y / size / size / 4);
    }

    real part = a == 1 && fabsl(y) < 1 / LARGE ? (M_LN2l - logl(fabsl(y))) / 2
                                               : log1pl(4 * a / ((1 - a) * (1 - a) + y * y)) / 4;
    return CMPLXL(copysignl(part, x), atan2l(2 * y, (1 - a) * (1 + a) - y * y) / 2);
}

number catanl(number z)
{
    return swapped(catanhl(swapped(z)));
}

#define ROUNDED(name)                      \
    float complex name##f(float complex z) \
    {                                      \
        return (float complex)name##l(z);  \
    }                                      \
    double complex name(double complex z)  \
    {                                      \
        return (double complex)name##l(z); \
    }

ROUNDED(cacos)
ROUNDED(cacosh)
ROUNDED(casin)
ROUNDED(casinh)
ROUNDED(catan)
ROUNDED(catanh)
ROUNDED(ccosh)
ROUNDED(cexp)
ROUNDED(clog)
ROUNDED(csinh)
ROUNDED(csqrt)
ROUNDED(ctanh)

float complex cpowf(float complex z, float complex w)
{
    return (float complex)cpowl(z, w);
}

double complex cpow(double complex z, double complex w)
{
    return (double complex)cpowl(z, w);
}
