/* Checks the live page tables and control registers against the rules that isolation rests on. */
#pragma once

#include <lib/base.h>

/* Logs the first few breaches, and gives their number. */
size_t audit_system(void);
