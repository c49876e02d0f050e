#include "signal/fatal.h"

/* gcc calls this when a function of a program built with -fstack-protector finds its guard changed.
 */
_Noreturn void __stack_chk_fail(void)
{
    libc_fatal("stack smashing detected");
}
