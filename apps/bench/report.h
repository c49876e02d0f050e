/* Prints results as a table, or as one JSON object a line. */
#pragma once

#include <stdbool.h>

/* Every figure is per operation, and every count is a median. */
struct result {
    const char *name;
    unsigned samples;
    unsigned operations; /* in each sample */
    double median;
    double spread; /* from the lower quartile to the upper */
    double min;
    double max;
    double wrpkru;
    double cr3_writes;
    double ring_crossings;
    double gate_calls;
};

/* `operation` completes the title: "instructions per ...". */
void report_begin(const char *bench, const char *operation, bool as_json);
void report_row(const struct result *result);
void report_end(void);
