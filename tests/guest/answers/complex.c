/*
 * The functions of <complex.h>. The error is measured against the greater part of the true result.
 * On the axes, the sign of a zero must choose the side of a branch cut as it does on Linux.
 */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "answers.h"
#include "precision.h"

/* clang-format off */
#define FUNCTIONS(X)                                                                       \
    X(cabs) X(carg) X(cacos) X(casin) X(catan) X(ccos) X(csin) X(ctan) X(cacosh) X(casinh) \
    X(catanh) X(ccosh) X(csinh) X(ctanh) X(cexp) X(clog) X(csqrt) X(conj) X(cproj) X(ccube)
/* clang-format on */

#define ccubef(z) cpowf(z, 3 + I)
#define ccube(z) cpow(z, 3 + I)
#define ccubel(z) cpowl(z, 3 + I)
#define ccubef128(z) cpowf128(z, 3 + I)

struct outcome {
    long double complex value;
    quad real, imaginary;
};

#if IS_RECORDING && !defined(__clang__)
#define TRUTH(name) (out.real = crealf128(name##f128(z)), out.imaginary = cimagf128(name##f128(z)))
#else
#define TRUTH(name)
#endif

#define CALLER(name)                                                                    \
    static struct outcome call_##name(enum type type, long double complex z)            \
    {                                                                                   \
        struct outcome out = {0};                                                       \
        out.value = type == FLOAT ? name##f(z) : type == DOUBLE ? name(z) : name##l(z); \
        TRUTH(name);                                                                    \
        return out;                                                                     \
    }
FUNCTIONS(CALLER)

#define ENTRY(name) {#name, call_##name},
static const struct function {
    const char *name;
    struct outcome (*call)(enum type type, long double complex z);
} functions[] = {FUNCTIONS(ENTRY)};

/* Of those that are finite. */
static quad greater(quad a, quad b)
{
    a = !isfinite((long double)a) ? 0 : a < 0 ? -a : a;
    b = !isfinite((long double)b) ? 0 : b < 0 ? -b : b;
    return a > b ? a : b;
}

static double part_error(enum type type, long double ours, long double theirs, quad truth,
                         quad size)
{
    if (isfinite(ours) && isfinite(theirs))
        return ulp_error(type, ours, truth, size);
    return ours == theirs || (isnan(ours) && isnan(theirs)) ? 0 : INFINITY;
}

static void compare(const struct function *function, enum type type)
{
    double worst = 0, bound = type == LONG_DOUBLE ? 8 : 1;
    unsigned wrong = 0;

    for (int left = rounds(40); left > 0; left--) {
        long double x = random_argument(type, 4), y = random_argument(type, 4);
        /* cpow multiplies the error of a logarithm, as it does everywhere. */
        if (function->call == call_ccube) {
            bound = type == LONG_DOUBLE ? 32 : 1;
            x = rounded_to(type, between(-300, 300) / 150.0L);
            y = rounded_to(type, between(1, 300) / 150.0L);
        }
        struct outcome ours = function->call(type, CMPLXL(x, y)), theirs = ours;

        exchange(&theirs, sizeof(theirs));
        /* Beside a NaN, the sign of an infinity is mostly left open. */
        if (isnan(creall(theirs.value)) && isinf(cimagl(theirs.value)))
            __imag__ ours.value = copysignl(cimagl(ours.value), cimagl(theirs.value));
        if (isnan(cimagl(theirs.value)) && isinf(creall(theirs.value)))
            __real__ ours.value = copysignl(creall(ours.value), creall(theirs.value));
        quad size = greater(theirs.real, theirs.imaginary);
        double error = fmax(
            part_error(type, creall(ours.value), creall(theirs.value), theirs.real, size),
            part_error(type, cimagl(ours.value), cimagl(theirs.value), theirs.imaginary, size));
        if (error < 1000)
            worst = fmax(worst, error);
        if (error > bound && !IS_RECORDING && wrong++ < 2)
            printf("  %s%s(%Lg, %Lg): Linux %Lg %Lg, ChCore %Lg %Lg, %g ulp\n", function->name,
                   type_suffixes[type], x, y, creall(theirs.value), cimagl(theirs.value),
                   creall(ours.value), cimagl(ours.value), error);
    }
    if (!IS_RECORDING && getenv("SHOW_ULP"))
        printf("  %s%s: %.3g ulp, %u wrong\n", function->name, type_suffixes[type], worst, wrong);
    if (wrong)
        FAIL("%s%s is wrong %u times", function->name, type_suffixes[type], wrong);
}

ANSWERS(complex_functions)
{
    for (size_t i = 0; i < COUNT(functions); i++) {
        for (enum type type = FLOAT; type <= LONG_DOUBLE; type++)
            compare(&functions[i], type);
    }
}
