/* The cases work in the current directory, which is /tmp or /data. */
#pragma once

#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

#include <cases.h>

/* Gives a descriptor for reading and writing, after the text. */
int make_file(const char *path, const char *text);

/* Good until the next call. */
const char *text_of(const char *path);

/* Starts this program in a role of main.c, with `output` as descriptor 1. Gives the pid. */
int start_role(const char *role, int output);
int status_of(int pid);

int set_lock(int fd, int command, int type, off_t start, off_t length);
