/* `processes as ROLE [ARG...]` plays a part for another test, instead of running the cases. */
#pragma once

#include <chcore/process.h>

#define PROGRAM "processes"

/* The child's pid. */
#define START(...) start_as(NULL, (char *[]){PROGRAM, "as", __VA_ARGS__, NULL})
long start_as(const char *name, char *const argv[]);

/* Waits for a child, and gives its status. */
int status_of(long pid);

/* Kills a child, and waits for it. */
void dispose(long pid);
