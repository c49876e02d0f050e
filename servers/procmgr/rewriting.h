/*
 * Loading a program so that it can enter a domain, now or by a later migration. Takes no lock.
 *
 * The kernel scans code as it is loaded, and a clean program costs nothing more. Otherwise it is
 * loaded again, with the rewriter's version of some pages for use in a domain. If that fails in any
 * way, it is loaded as it is and can be placed only where its sequences are allowed.
 */
#pragma once

#include "loader.h"

/*
 * As loader_load, and fills in the rest of `loaded`. The rewriter is not trusted, so it gets no say
 * in a program that `is_trusted`.
 */
long load_rewriting(const struct load_order *order, bool is_trusted, struct loaded *loaded,
                    struct refusal *why);
