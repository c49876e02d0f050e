/* newlib's, and the POSIX variants that it defines only for other systems. */
#pragma once

#include_next <setjmp.h>

/* setjmp leaves the signal mask alone here, which is all that sets these two apart. */
#define _setjmp(environment) setjmp(environment)
#define _longjmp(environment, value) longjmp(environment, value)
