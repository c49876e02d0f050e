/*
 * Runs the rewriter on one file, in a process of its own that can do nothing but compute. Its
 * memory and its CPU time are bounded by the size of the file. Takes no lock.
 */
#pragma once

#include "loader.h"

/* Gives the desk of a rewriter that has ended well, for sandbox_free; or NULL, and says why. */
const struct rewriter_desk *sandbox_rewrite(const struct load_order *order, struct refusal *why);
void sandbox_free(const struct load_order *order, const struct rewriter_desk *desk);
