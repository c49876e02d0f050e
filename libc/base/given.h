/* Which capabilities this process was given. <chcore/start.h> has the rest of the interface. */
#pragma once

#include <chcore/start.h>

/* For _start, if it got no start block. */
void become_first_process(void);
