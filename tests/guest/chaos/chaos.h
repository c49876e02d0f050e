/*
 * The chaos run. One process migrates and kills the others at random, and keeps a ledger that its
 * workers report to. The workers are this same program, and are migrated and killed like the rest.
 */
#pragma once

#include <chcore/service.h>

#define MS 1000000ULL

enum job {
    JOB_KEEP_ALIVE,
    JOB_CLOSE,
    JOB_DATABASE,
    JOB_COUNT,
};

enum report {
    REPORT_DONE,    /* a right reply, or a commit with this number */
    REPORT_TROUBLE, /* an error, which only a kill excuses */
    REPORT_WRONG,   /* which nothing excuses */
    ASK_LAST_DONE,  /* gives the number of the last REPORT_DONE */
};

/* ledger.c, for the workers. */
long report(enum job job, enum report kind, uint64_t number);
void report_text(enum job job, enum report kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* ledger.c, for their parent. */
struct account {
    uint64_t done;
    uint64_t last_done;
    uint64_t troubles;
    char last_trouble[160];
};

long ledger_open(void);
struct account ledger_read(enum job job);

/* Prints why, and ends the run. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

_Noreturn void work_on_web(enum job job);
_Noreturn void work_on_database(void);
