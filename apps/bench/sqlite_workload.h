/*
 * The SQLite workload: a table of 10,000 records of 100 bytes, and operations on it that each
 * commit by themselves, with SQLite's default journal and syncing. It needs only ISO C and SQLite,
 * so that the same source can be measured on Linux. Keys come from a fixed seed.
 */
#pragma once

#include <stdbool.h>

#define RECORDS 10000
#define RECORD_BYTES 100

enum record_operation {
    RECORD_INSERT, /* with a new key, above all others */
    RECORD_UPDATE, /* this and the next choose a record uniformly */
    RECORD_QUERY,
    RECORD_DELETE, /* scattered over the table */
    RECORD_YCSB_A, /* a query and an update in turn, of records chosen by Zipf's law */
    RECORD_OPERATIONS,
};

static const char *const record_operation_names[RECORD_OPERATIONS] = {"insert", "update", "query",
                                                                      "delete", "ycsb-a"};

struct records;

/* Makes the database at `path` afresh and loads it in one transaction. NULL: see records_error. */
struct records *records_create(const char *path);

/* Runs `count` operations, and checks the outcome of each. False: see records_error. */
bool records_run(struct records *records, enum record_operation operation, unsigned count);

/* Closes the database and removes its file. */
void records_destroy(struct records *records);

const char *records_error(void);
