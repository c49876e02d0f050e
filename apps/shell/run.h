/* Runs what has been parsed: expansion, redirections, pipelines, && and ||, and the background. */
#pragma once

#include "parse.h"

/* Leaves the status in `shell`. */
void run_line(const struct line *line);
