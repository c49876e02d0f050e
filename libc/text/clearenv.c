#include <envlock.h>
#include <stdlib.h>
#include <unistd.h>

/* The array stays, since setenv may have allocated it and would go on to reallocate it. */
int clearenv(void)
{
    __env_lock(_REENT);
    if (environ)
        environ[0] = NULL;
    __env_unlock(_REENT);
    return 0;
}
