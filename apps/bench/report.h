/* Prints results as a table, or as one JSON object a line. */
#pragma once

#include "machine.h"

/* Every figure is per operation. */
struct result {
    const char *name;
    unsigned samples;
    unsigned operations; /* in each sample */
    const double *raw;   /* the samples, in the order in which they were taken */
    double median;
    double spread; /* from the lower quartile to the upper */
    double min;
    double max;
    double events[EVENT_COUNT];
};

/* `operation` completes the title: "instructions per ...". */
void report_begin(const char *bench, const char *operation, bool as_json);
void report_row(const struct result *result);
void report_end(void);
