/* A command line that the shell runs, for popen and system. */
#pragma once

#include <sys/types.h>

#include <chcore/process.h>

#define SHELL "/bin/sh"

/* Fills in the program and its arguments. Gives the pid or a negated errno. */
long command_start(const char *command, struct spawn_options options);

/* Gives its status, or -1 with errno set. No signal ends the wait. */
int command_await(pid_t pid);
