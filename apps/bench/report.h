/* Prints results as a table, or as one JSON object a line. */
#pragma once

#include "machine.h"

/* A number in millionths. With floating point, bench would not get the stock servers' gates. */
typedef __int128 figure;
#define FIGURE_ONE 1000000

/* Every figure is per operation. */
struct result {
    const char *name;
    unsigned samples;
    unsigned operations; /* in each sample */
    const figure *raw;   /* the samples, in the order in which they were taken */
    figure median;
    figure spread; /* from the lower quartile to the upper */
    figure min;
    figure max;
    figure events[EVENT_COUNT];
};

/* report_begin sets this. A program that only adds a row sets it itself. */
extern struct report_format {
    const char *bench;
    bool is_json;
} report_format;

/* `operation` completes the title: "instructions per ...". */
void report_begin(const char *bench, const char *operation, bool as_json);
void report_row(const struct result *result);
void report_end(void);
