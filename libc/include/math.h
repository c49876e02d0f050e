/* newlib's declarations, mended to describe the functions here, which are musl's. */
#pragma once

#define FP_ILOGB0 (-1 - __INT_MAX__)
#define FP_ILOGBNAN (-1 - __INT_MAX__)
#define math_errhandling (MATH_ERRNO | MATH_ERREXCEPT)

/* newlib makes log2 a macro that divides log by a constant, which is not exact. */
#pragma push_macro("log2")
/* With -ffast-math it would include a header that it does not have for this processor. */
#pragma push_macro("__FAST_MATH__")
#undef __FAST_MATH__
#include_next <math.h>
#pragma pop_macro("__FAST_MATH__")
#pragma pop_macro("log2")

_BEGIN_STD_C

#if __MISC_VISIBLE
long double lgammal_r(long double x, int *sign);
#endif

#if __GNU_VISIBLE
float exp10f(float x);
double exp10(double x);
long double exp10l(long double x);
void sincosl(long double x, long double *sine, long double *cosine);

#define M_El 2.718281828459045235360287471352662498L
#define M_LOG2El 1.442695040888963407359924681001892137L
#define M_LOG10El 0.434294481903251827651128918916605082L
#define M_LN2l 0.693147180559945309417232121458176568L
#define M_LN10l 2.302585092994045684017991454684364208L
#define M_PIl 3.141592653589793238462643383279502884L
#define M_PI_2l 1.570796326794896619231321691639751442L
#define M_PI_4l 0.785398163397448309615660845819875721L
#define M_1_PIl 0.318309886183790671537767526745028724L
#define M_2_PIl 0.636619772367581343075535053490057448L
#define M_2_SQRTPIl 1.128379167095512573896158903121545172L
#define M_SQRT2l 1.414213562373095048801688724209698079L
#define M_SQRT1_2l 0.707106781186547524400844362104849039L
#endif

_END_STD_C
