/*
 * Prints one JSON object on a line, for the programs' --json option:
 *
 *     struct json line = json_begin(stdout);
 *     json_string(&line, "name", name);
 *     json_uint(&line, "pid", pid);
 *     json_end(&line);
 *
 * The output is valid whatever a string holds: a byte that is not UTF-8 becomes U+FFFD.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json {
    FILE *out;
    bool has_fields;
};

struct json json_begin(FILE *out);
/* NULL prints null. */
void json_string(struct json *line, const char *key, const char *value);
void json_int(struct json *line, const char *key, int64_t value);
void json_uint(struct json *line, const char *key, uint64_t value);
/* An infinity or NaN prints null. */
void json_double(struct json *line, const char *key, double value);
/* A number that is already text, for a program that keeps clear of floating point. */
void json_number(struct json *line, const char *key, const char *digits);
void json_bool(struct json *line, const char *key, bool value);
void json_null(struct json *line, const char *key);
/* An object as a value: end it before adding more to `line`. */
struct json json_begin_object(struct json *line, const char *key);
void json_end_object(struct json *object);
void json_end(struct json *line);
