/* Go's compiler writes no .eh_frame. Its runtime has a table of functions that `strip` keeps. */
#pragma once

#include "code.h"

/* Adds those functions. The newest Go leaves the code's address out of the table, and gets none. */
void go_find_functions(struct code *code);
