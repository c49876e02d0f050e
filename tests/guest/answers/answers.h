/*
 * A differential test of the C library. The same program is built for Linux and for ChCore. On
 * Linux each case writes its answers to a file. In ChCore it makes the same calls, from the same
 * seed, and compares its answers with that file's.
 *
 * The cases ask only what the standards settle or what programs rely on Linux for, and only what
 * is the same in each version of glibc that the project is built on.
 */
#pragma once

#include <stdint.h>

#include "cases.h"

#ifdef __chcore__
#define IS_RECORDING false
#else
#define IS_RECORDING true
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(array) ((array)[below(COUNT(array))])

/* A case. Its random numbers do not depend on which others run. */
#define ANSWERS(name)                \
    static void ask_##name(void);    \
    TEST(name)                       \
    {                                \
        run_case(#name, ask_##name); \
    }                                \
    static void ask_##name(void)

void run_case(const char *name, void (*ask)(void));

/* One line, which should hold both the question and the answer. */
void answer(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For a case that compares in its own way: Linux writes these bytes, and ChCore reads them. */
void exchange(void *bytes, size_t size);
void mismatch(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `usual` times the scale that the command line gave. */
int rounds(int usual);
uint64_t random_bits(void);
unsigned below(size_t limit);
int between(int least, int most);
/* Joins up to `most` of the pieces, chosen at random. */
void random_text(char *text, const char *const *pieces, size_t count, int most);

extern const int rounding_modes[4];

/* Texts for answers, made without the conversions under test. Each lasts for eight more calls. */
const char *exact(long double value);
const char *escaped(const void *bytes, size_t size);
const char *error_name(int number);
