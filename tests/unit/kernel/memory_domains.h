/* Random use of memory domains, and a check of the root tables that show them. */
#pragma once

#include <stdint.h>

void use_memory_domains(uintptr_t scratch);
