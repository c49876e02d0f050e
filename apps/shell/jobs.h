/* The shell's children. Each function that gives an int gives a command's status. */
#pragma once

#include <stddef.h>

#include <chcore/process.h>

/* A command that has been started, or is over already. */
struct child {
    uint32_t pid; /* 0 if there is no process to wait for */
    int status;   /* then */
    char name[PROCESS_NAME_BYTES];
};

struct child job_start(char **argv, char **environment);

/* Waits for all of a pipeline, and gives the last one's status. */
int job_in_foreground(const struct child *children, size_t count);
int job_in_background(const struct child *child);

/* For one background job, which may have ended long ago, or for all of them. */
int job_wait(uint32_t pid);
int jobs_wait_all(void);

/* Collects the background jobs that have ended; an interactive shell announces them. */
void jobs_collect(void);
