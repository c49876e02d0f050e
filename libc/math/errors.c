/*
 * The functions of <math.h> that can fail. musl's report a failure only by a floating-point
 * exception, and programs for Linux also look at errno. So musl's are compiled under the names
 * __musl_NAME (see musl/sources.cmake), and each function here calls one and sets errno.
 */
#include <errno.h>
#include <math.h>
#include <stdbool.h>

typedef long double wide;

#define MUSL(name)                             \
    ({                                         \
        extern __typeof__(name) __musl_##name; \
        __musl_##name;                         \
    })

static __attribute__((cold, noinline)) void report(wide result, wide x, wide y, bool is_underflow)
{
    if (isnan(x) || isnan(y))
        return;
    if (isnan(result))
        errno = EDOM;
    else if (isfinite(x) && isfinite(y) && (isinf(result) || (result == 0 && is_underflow)))
        errno = ERANGE;
}

/* `is_underflow` says whether a result of zero, from finite arguments, stands for a tiny number. */
#define CHECKED(type, call, x, y, is_underflow) \
    type result = (type)(call);                 \
    if (__builtin_expect(!isnormal(result), 0)) \
        report(result, x, y, is_underflow);     \
    return result

#define OF_X(type, name, source, is_underflow)              \
    type name(type x)                                       \
    {                                                       \
        CHECKED(type, MUSL(source)(x), x, 0, is_underflow); \
    }

/* For a function of musl's that takes a NaN with its sign bit set for a negative number. */
#define OF_NUMBER(type, name, source, is_underflow)                        \
    type name(type x)                                                      \
    {                                                                      \
        CHECKED(type, isnan(x) ? x : MUSL(source)(x), x, 0, is_underflow); \
    }

#define OF_X_Y(type, name, source, is_underflow)               \
    type name(type x, type y)                                  \
    {                                                          \
        CHECKED(type, MUSL(source)(x, y), x, y, is_underflow); \
    }

#define OF_N_X(type, name, source, is_underflow)               \
    type name(int n, type x)                                   \
    {                                                          \
        CHECKED(type, MUSL(source)(n, x), x, 0, is_underflow); \
    }

#define SCALING(type, name, source, exponent)            \
    type name(type x, exponent n)                        \
    {                                                    \
        CHECKED(type, MUSL(source)(x, n), x, 0, x != 0); \
    }

/* clang-format off */
/* Each of the three types gets musl's function for that type. */
#define EACH(define, name, detail)          \
    define(float, name##f, name##f, detail) \
    define(double, name, name, detail)      \
    define(wide, name##l, name##l, detail)

/* Where musl's function may be more than 1 ulp off, its next wider one is rounded instead. */
#define WIDER(define, name, detail)       \
    define(float, name##f, name, detail)  \
    define(double, name, name##l, detail) \
    define(wide, name##l, name##l, detail)

/* The Bessel functions have no long double. */
#define BESSEL(define, name, detail)     \
    define(float, name##f, name, detail) \
    define(double, name, name, detail)

EACH(OF_X, acos, false)
EACH(OF_X, asin, false)
EACH(OF_X, cos, false)
EACH(OF_X, sin, false)
EACH(OF_X, tan, false)
EACH(OF_X, exp, true)
EACH(OF_X, exp2, true)
EACH(OF_X, expm1, false)
EACH(OF_X, log, false)
EACH(OF_X, log2, false)
EACH(OF_X, log10, false)
EACH(OF_X, log1p, false)
EACH(OF_X, sqrt, false)
OF_X(float, acoshf, acoshl, false) /* musl's acosh misses some negative arguments */
OF_X(double, acosh, acoshl, false)
OF_X(wide, acoshl, acoshl, false)
WIDER(OF_X, asinh, false)
WIDER(OF_X, atanh, false)
WIDER(OF_X, cosh, false)
WIDER(OF_X, sinh, false)
WIDER(OF_X, tanh, false)
WIDER(OF_X, exp10, true)
WIDER(OF_X, erfc, true)
WIDER(OF_X, tgamma, true)
BESSEL(OF_X, j0, false)
BESSEL(OF_X, j1, x != 0)
BESSEL(OF_N_X, jn, x != 0)
BESSEL(OF_NUMBER, y0, false)
BESSEL(OF_NUMBER, y1, false)
BESSEL(OF_N_X, yn, false)
WIDER(OF_X_Y, atan2, x != 0)
EACH(OF_X_Y, fdim, false)
EACH(OF_X_Y, fmod, false)
WIDER(OF_X_Y, hypot, false)
EACH(OF_X_Y, pow, x != 0)
EACH(OF_X_Y, remainder, false)
EACH(SCALING, ldexp, int)
EACH(SCALING, scalbn, int)
EACH(SCALING, scalbln, long)

OF_X(float, pow10f, exp10, true)
OF_X(double, pow10, exp10l, true)
OF_X_Y(float, dremf, remainderf, false)
OF_X_Y(double, drem, remainder, false)
/* clang-format on */

/* A step to a subnormal number or to zero counts as an underflow, as on Linux. */
#define STEP(type, name, source, direction)                          \
    type name(type x, direction y)                                   \
    {                                                                \
        type result = MUSL(source)(x, y);                            \
        if (!isnormal(result) && !isnan(result) && x != 0 && x != y) \
            errno = ERANGE;                                          \
        return result;                                               \
    }
#define NEXTAFTER(type, name, source, unused) STEP(type, name, source, type)

#define ILOGB(type, name, source, unused) \
    int name(type x)                      \
    {                                     \
        if (x == 0 || !isfinite(x))       \
            errno = EDOM;                 \
        return MUSL(source)(x);           \
    }

#define REMQUO(type, name, source, unused)                        \
    type name(type x, type y, int *quotient)                      \
    {                                                             \
        CHECKED(type, MUSL(source)(x, y, quotient), x, y, false); \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses */
#define SINCOS(type, name, source, unused)      \
    void name(type x, type *sine, type *cosine) \
    {                                           \
        if (isinf(x))                           \
            errno = EDOM;                       \
        MUSL(source)(x, sine, cosine);          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define LGAMMA(type, name, source, unused)                         \
    type name##_r(type x, int *sign)                               \
    {                                                              \
        CHECKED(type, MUSL(source##_r)(x, sign), x, 0, false);     \
    }                                                              \
    type name(type x)                                              \
    {                                                              \
        CHECKED(type, MUSL(source##_r)(x, &signgam), x, 0, false); \
    }

/* clang-format off */
EACH(NEXTAFTER, nextafter, 0)
EACH(STEP, nexttoward, wide)
EACH(ILOGB, ilogb, 0)
EACH(REMQUO, remquo, 0)
EACH(SINCOS, sincos, 0)
WIDER(LGAMMA, lgamma, 0)
/* gamma is the old name of lgamma. */
LGAMMA(float, gammaf, lgamma, 0)
LGAMMA(double, gamma, lgammal, 0)
/* clang-format on */
