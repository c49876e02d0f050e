/* Redirections change the shell's own descriptors for one command, whose process inherits them. */
#pragma once

#include "parse.h"

#define STANDARD_DESCRIPTORS 3

/* All zero at first. */
struct saved_descriptors {
    bool changed[STANDARD_DESCRIPTORS];
    int copies[STANDARD_DESCRIPTORS]; /* -1 for one that was closed */
};

/* Each says what went wrong, and then gives false. */
bool redirect_apply(int fd, enum redirect_kind kind, const char *target,
                    struct saved_descriptors *saved);
bool redirect_from_null(struct saved_descriptors *saved);
bool redirect_make_pipe(int ends[2]);

/* Makes `fd` what `source` was, and closes that. */
void redirect_to(int fd, int source, struct saved_descriptors *saved);

void redirect_undo(const struct saved_descriptors *saved);
