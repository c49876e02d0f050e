/* What a program's unwind tables say about its code. They survive `strip`, unlike symbols. */
#pragma once

#include "code.h"

/* Adds the functions of .eh_frame, and their exception landing pads. Damage is passed over. */
void unwind_find_functions(struct code *code);
