#pragma once

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include <child.h>

#define RECORD_COUNT 40

/* Starts this program in one of main.c's roles. `actions` may be NULL. */
pid_t start_role(const char *role, const posix_spawn_file_actions_t *actions);

/* Likewise, with the caller's descriptor `ours` as the child's `theirs`. */
pid_t start_role_with(const char *role, int ours, int theirs);

/* Reads to the end of the file, and closes it. The text lasts until the next call. */
const char *drain(int fd);
