/* What musl's mathematics needs, beyond prelude.h. */
#pragma once

#include <math.h>

#define __LITTLE_ENDIAN __ORDER_LITTLE_ENDIAN__
#define __BIG_ENDIAN __ORDER_BIG_ENDIAN__
#define __BYTE_ORDER __BYTE_ORDER__
#define a_clz_64 __builtin_clzll

/* Programs see newlib's signgam, which each thread has for itself. math/errors.c sets it. */
#undef signgam
#define signgam __musl_signgam
#define __signgam __musl_sign_of_gamma
