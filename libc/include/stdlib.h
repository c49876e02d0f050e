/* newlib's, and what it declares only for other systems. */
#pragma once

#include_next <stdlib.h>

#if __MISC_VISIBLE
int clearenv(void);
#endif
