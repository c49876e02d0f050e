/* The commands that must run inside the shell. */
#pragma once

/* Gives the command's status. */
typedef int builtin(int argc, char **argv);

/* NULL if there is none. */
builtin *builtin_named(const char *name);
