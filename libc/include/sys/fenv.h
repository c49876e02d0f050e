/* The floating-point environment. Its constants are the processor's own bits, as on Linux. */
#pragma once

#include <sys/cdefs.h>

#define FE_INVALID 0x01
#define FE_DIVBYZERO 0x04
#define FE_OVERFLOW 0x08
#define FE_UNDERFLOW 0x10
#define FE_INEXACT 0x20
#define FE_ALL_EXCEPT 0x3d

#define FE_TONEAREST 0
#define FE_DOWNWARD 0x400
#define FE_UPWARD 0x800
#define FE_TOWARDZERO 0xc00

typedef unsigned short fexcept_t;

/* What FNSTENV stores, and then MXCSR. */
typedef struct {
    unsigned __control_word, __status_word, __tags;
    unsigned __last_instruction[2], __last_operand[2];
    unsigned __mxcsr;
} fenv_t;

#define FE_DFL_ENV ((const fenv_t *)-1)

#if __GNU_VISIBLE
__BEGIN_DECLS
extern const fenv_t __fe_nomask_env;
#define FE_NOMASK_ENV (&__fe_nomask_env)

int feenableexcept(int exceptions);
int fedisableexcept(int exceptions);
int fegetexcept(void);
__END_DECLS
#endif
