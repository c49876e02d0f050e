/* What the small commands share. Each defines `utility_usage`, which begins with its own name. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define STATUS_USAGE 2

extern const char utility_usage[];

/* Prints the usage as an error, and exits. */
_Noreturn void usage(void);

/* If the first argument is --help, prints the usage and exits. */
void offer_help(int argc, char **argv);

/* For a command whose only argument can be --json: whether it is there. */
bool wants_json(int argc, char **argv);

/* Prints "NAME: ..." on standard error, and gives 1. */
int fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Likewise, with `path` and what errno says. */
int fail_on(const char *path);

/* Gives `status`, or fails if the output could not be written. */
int finish(int status);

/* -1 unless `text` is a decimal number up to `most`. */
long parse_number(const char *text, long most);

/* The last name in `path`, from which it cuts any trailing slashes. */
const char *last_name(char *path);
