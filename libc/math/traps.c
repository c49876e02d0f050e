/* GNU's functions that make a floating-point exception a fault, which musl does not have. */
#include <fenv.h>

/* The x87 control word and MXCSR each have a bit for an exception, which is set to ignore it. */
#define MXCSR_MASK_SHIFT 7

static int change(int enable, int disable)
{
    fenv_t environment;

    fegetenv(&environment);
    int before = ~environment.__control_word & FE_ALL_EXCEPT;
    unsigned after = (unsigned)((before | enable) & ~disable & FE_ALL_EXCEPT);

    environment.__control_word = (environment.__control_word | FE_ALL_EXCEPT) & ~after;
    environment.__mxcsr |= FE_ALL_EXCEPT << MXCSR_MASK_SHIFT;
    environment.__mxcsr &= ~(after << MXCSR_MASK_SHIFT);
    fesetenv(&environment);
    return before;
}

int feenableexcept(int exceptions)
{
    return change(exceptions, 0);
}

int fedisableexcept(int exceptions)
{
    return change(0, exceptions);
}

int fegetexcept(void)
{
    return change(0, 0);
}

/* musl's goes on trapping, as it never expects a trap to be on. */
int feholdexcept(fenv_t *environment)
{
    fegetenv(environment);
    feclearexcept(FE_ALL_EXCEPT);
    change(0, FE_ALL_EXCEPT);
    return 0;
}

const fenv_t __fe_nomask_env = {.__control_word = 0x342, .__tags = 0xffff, .__mxcsr = 0x100};
