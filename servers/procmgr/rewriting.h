/*
 * Loading a program so that it can enter a domain, now or by a later migration. Takes no lock.
 *
 * The kernel scans code as it is loaded, and a clean program costs nothing more. Otherwise the
 * program is rewritten and loaded again; or, if any sequence has to stay, left as it was.
 */
#pragma once

#include "loader.h"

/* As loader_load, and fills in `loaded->obstacle`. */
long load_rewriting(const struct load_order *order, struct loaded *loaded, struct refusal *why);
