/*
 * Every function of <math.h> in each type. Special values, errno and the exceptions that report an
 * error must be Linux's. Any other result must lie within the bound of docs/numbers.md.
 */
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

#include "answers.h"
#include "precision.h"

#define ERRORS (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW)
#define FITS(x) (isless(x, 0x1p63L - 1) && isgreater(x, -0x1p63L))

struct arguments {
    long double x, y, z;
    int n, mode;
};

struct outcome {
    long double value, extra;
    quad precise; /* `value` without its rounding to long double */
    int error, exceptions;
};

typedef void caller(const struct arguments *in, struct outcome *out);

#define CALLER(name, call)                                                         \
    static void CALLER_NAME(name)(const struct arguments *in, struct outcome *out) \
    {                                                                              \
        __attribute__((unused)) TYPE x = in->x, y = in->y, z = in->z;              \
        __attribute__((unused)) int n = in->n;                                     \
        long double extra = 0;                                                     \
        RESULT = (call);                                                           \
        out->extra = extra;                                                        \
    }
#define EXACT(name, call) CALLER(name, call)
#define CLOSE(name, call, reach, bound, long_bound) CALLER(name, call)
#define BESSEL(name, call, bound) CALLER(name, call)
#define RESULT out->value

#define TYPE float
#define F(name) name##f
#define CALLER_NAME(name) float_##name
#include "math_functions.h"
#undef TYPE
#undef F
#undef CALLER_NAME

#define TYPE double
#define F(name) name
#define CALLER_NAME(name) double_##name
#include "math_functions.h"
#undef TYPE
#undef F
#undef CALLER_NAME
#undef BESSEL

#define BESSEL(name, call, bound)
#define TYPE long double
#define F(name) name##l
#define CALLER_NAME(name) long_##name
#include "math_functions.h"
#undef TYPE
#undef F
#undef CALLER_NAME
#undef BESSEL
#undef EXACT
#undef RESULT

/* clang, which only checks this file, is not shown glibc's functions for 113 bits. */
#if IS_RECORDING && !defined(__clang__)
#define EXACT(name, call)
#define BESSEL(name, call, bound) CALLER(name, call)
#define RESULT out->precise
#define TYPE quad
#define F(name) name##f128
#define CALLER_NAME(name) quad_##name
#include "math_functions.h"
#undef EXACT
#undef BESSEL
#define TRUTH(name) quad_##name
#else
#define TRUTH(name) NULL
#endif
#undef CLOSE

static const struct function {
    const char *name;
    enum {
        IS_EXACT,
        IS_CLOSE,
        IS_BESSEL
    } kind;
    int reach;
    double bounds[3];
    caller *callers[4];
} functions[] = {
#define EXACT(name, call) {#name, IS_EXACT, 20, {0}, {float_##name, double_##name, long_##name}},
#define CLOSE(name, call, reach, bound, long_bound) \
    {#name,                                         \
     IS_CLOSE,                                      \
     reach,                                         \
     {bound, bound, long_bound},                    \
     {float_##name, double_##name, long_##name, TRUTH(name)}},
#define BESSEL(name, call, bound) \
    {#name, IS_BESSEL, 30, {1, bound}, {float_##name, double_##name, NULL, TRUTH(name)}},
#include "math_functions.h"
};

static bool is_named(const struct function *function, const char *name)
{
    return strcmp(function->name, name) == 0;
}

static struct arguments random_arguments(const struct function *function, enum type type)
{
    static const int exponents[] = {10, 200, 1100, 16500};
    struct arguments in = {0};

    in.x = random_argument(type, function->reach);
    in.y = random_argument(type, function->reach);
    in.z = random_argument(type, function->reach);
    in.n = PICK(exponents);
    in.n = between(-in.n, in.n);
    in.mode = function->kind == IS_EXACT && below(2) ? PICK(rounding_modes) : FE_TONEAREST;
    /* These are hard when the product nearly cancels, and when a base next to 1 has a great power.
     */
    if (is_named(function, "fma") && below(2))
        in.z = rounded_to(type, -in.x * in.y);
    if (is_named(function, "pow") && below(2) && isfinite(in.x) && in.x > 0 && in.x != 1)
        in.y = rounded_to(type, in.y / (in.x - 1));
    return in;
}

static struct outcome call(caller *function, const struct arguments *in)
{
    struct outcome out = {0};

    fesetround(in->mode);
    feclearexcept(FE_ALL_EXCEPT);
    errno = 0;
    function(in, &out);
    out.error = errno;
    out.exceptions = fetestexcept(ERRORS);
    fesetround(FE_TONEAREST);
    return out;
}

static bool is_same(long double a, long double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

/* Next to a zero of these functions, the error is small only beside the values around it. */
static quad size_of_result(const struct function *function, long double x, quad truth)
{
    long double least = 0;

    if (function->kind == IS_BESSEL && fabsl(x) > 0.5L)
        least = 0.5L / sqrtl(fabsl(x));
    if (is_named(function, "lgamma") && x < -2)
        least = 4;
    return truth < least && truth > -least ? least : truth;
}

static void compare(const struct function *function, enum type type)
{
    unsigned wrong = 0;
    double worst = 0;

    for (int left = rounds(150); left > 0; left--) {
        struct arguments in = random_arguments(function, type);
        struct outcome ours = call(function->callers[type], &in), theirs = ours;

        if (function->callers[QUAD])
            theirs.precise = call(function->callers[QUAD], &in).precise;
        exchange(&theirs, sizeof(theirs));

        bool is_right = is_same(ours.value, theirs.value);
        double error = 0;
        /* No standard gives a sign to the zero that a Bessel function tends to. */
        is_right |= function->kind == IS_BESSEL && isinf(in.x) && ours.value == theirs.value;
        if (function->kind != IS_EXACT && isfinite(ours.value) && isfinite(theirs.value) &&
            theirs.precise != 0 && !signbit(ours.value) == !signbit(theirs.value)) {
            quad size = size_of_result(function, in.x, theirs.precise);

            error = ulp_error(type, ours.value, theirs.precise, size);
            worst = fmax(worst, error);
            is_right = error <= function->bounds[type];
        }
        /* Whether an underflow to a subnormal number sets errno differs among glibc's functions. */
        bool is_tiny = theirs.value != 0 && !isnormal(theirs.value) && isfinite(theirs.value);
        is_right &= ours.error == theirs.error || is_tiny;
        is_right &= ours.exceptions == theirs.exceptions && is_same(ours.extra, theirs.extra);
        if (!is_right && !IS_RECORDING && wrong++ < 2) {
            printf("  %s%s with x %La, y %La, z %La, n %d, mode %x\n", function->name,
                   type_suffixes[type], in.x, in.y, in.z, in.n, in.mode);
            printf("    Linux:  %La, %La, errno %d, exceptions %x\n", theirs.value, theirs.extra,
                   theirs.error, theirs.exceptions);
            printf("    ChCore: %La, %La, errno %d, exceptions %x, %.3g ulp\n", ours.value,
                   ours.extra, ours.error, ours.exceptions, error);
        }
    }
    if (!IS_RECORDING && getenv("SHOW_ULP") && function->kind != IS_EXACT)
        printf("  %s%s: %.3g ulp\n", function->name, type_suffixes[type], worst);
    if (wrong && !IS_RECORDING)
        FAIL("%s%s is wrong %u times", function->name, type_suffixes[type], wrong);
}

static void compare_all(enum type type)
{
    for (size_t i = 0; i < COUNT(functions); i++) {
        if (functions[i].callers[type])
            compare(&functions[i], type);
    }
}

ANSWERS(math_float)
{
    compare_all(FLOAT);
}

ANSWERS(math_double)
{
    compare_all(DOUBLE);
}

ANSWERS(math_long_double)
{
    compare_all(LONG_DOUBLE);
}

/* Programs compare these results for equality, so an error of 1 ulp would not do. */
ANSWERS(math_exact_results)
{
    double power = 1, factorial = 1;

    for (int n = 0; n <= 22; n++, power *= 10, factorial *= n) {
        answer("10^%d: %s %s", n, exact(pow(10, n)), exact(powl(10, n)));
        answer("log10: %s %s", exact(log10(power)), exact(log10f((float)power)));
        answer("roots of %d: %s %s", n, exact(hypot(3 * n, 4 * n)), exact(cbrtf(n * n * n)));
        /* glibc's own tgamma misses some of these. */
        answer("%d!: %s", n, exact(IS_RECORDING ? factorial : tgamma(n + 1)));
    }
    for (int n = -1074; n < 1024; n += 7)
        answer("2^%d: %s %s %s", n, exact(exp2(n)), exact(log2(ldexp(1, n))), exact(powl(2, n)));
}

ANSWERS(floating_environment)
{
    volatile double one = 1, three = 3;
    fenv_t saved;
    fexcept_t flags;

    answer("math_errhandling: %d", math_errhandling);
    for (int left = rounds(50); left > 0; left--) {
        int some = (int)random_bits() & ERRORS, others = (int)random_bits() & ERRORS;

        fesetenv(FE_DFL_ENV);
        fesetround(PICK(rounding_modes));
        feraiseexcept(some);
        fegetexceptflag(&flags, FE_ALL_EXCEPT);
        feclearexcept(others);
        answer("raised and cleared: %x", fetestexcept(ERRORS));
        fesetexceptflag(&flags, FE_INVALID);
        feholdexcept(&saved);
        answer("held: %x %x", fetestexcept(ERRORS), fegetround());
        fesetround(FE_UPWARD);
        feraiseexcept(FE_DIVBYZERO);
        feupdateenv(&saved);
        answer("updated: %x %s %s", fetestexcept(ERRORS), exact(one / three), exact(one / 3.0L));

        fesetenv(FE_DFL_ENV);
        answer("traps before: %x", feenableexcept(some));
        answer("traps on: %x", fedisableexcept(others));
        answer("traps left: %x", fegetexcept());
        feholdexcept(&saved);
        answer("traps held: %x", fegetexcept());
    }
    fesetenv(FE_DFL_ENV);
    answer("no such direction: %d", fesetround(5) != 0);
}
