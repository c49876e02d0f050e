/* The shell's children. Each function that gives an int gives a command's status. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

int job_run(char **argv, char **environment, bool background);

/* For one background job, which may have ended long ago, or for all of them. */
int job_wait(uint32_t pid);
int jobs_wait_all(void);

/* Collects the background jobs that have ended; an interactive shell announces them. */
void jobs_collect(void);
