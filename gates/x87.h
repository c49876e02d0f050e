/* What the generator must know about this CPU's x87 unit. */
#pragma once

#include <stdbool.h>

/*
 * Whether an ordinary load leaves the last data pointer or opcode as it was. Intel's CPUs may write
 * those only at an unmasked exception (SDM volume 1, sections 8.1.8 and 8.1.9).
 */
bool x87_keeps_old_pointers(void);
