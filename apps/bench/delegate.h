/*
 * Cases that another program measures, because linking their code into bench would make all of
 * bench's gates dearer. It is started as `PROGRAM BENCHMARK CASE FORMAT WORD`, and prints the row.
 */
#pragma once

#include <stdbool.h>

#include <uapi/types.h>

/* Runs it in that placement, and waits. Either side complains if it fails. */
bool delegate_case(const char *program, enum placement placement, const char *name,
                   const char *word);

/* All of the other program's main(). */
int run_delegated(int argc, char **argv, bool (*measure_case)(const char *name, const char *word));
