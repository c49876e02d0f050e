#include "sqlite_workload.h"

#include <math.h>
#include <sqlite3.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ZIPF_EXPONENT 0.99 /* YCSB's default */
#define SCATTER 7919       /* coprime to RECORDS, so its multiples reach every key once */

static const char *const statement_texts[RECORD_YCSB_A] = {
    [RECORD_INSERT] = "INSERT INTO records VALUES (?1, ?2)",
    [RECORD_UPDATE] = "UPDATE records SET value = ?2 WHERE key = ?1",
    [RECORD_QUERY] = "SELECT value FROM records WHERE key = ?1",
    [RECORD_DELETE] = "DELETE FROM records WHERE key = ?1",
};

struct records {
    char *path;
    sqlite3 *database;
    sqlite3_stmt *statements[RECORD_YCSB_A];
    uint64_t random;
    uint64_t version; /* in each value written, since SQLite skips an update that changes nothing */
    unsigned next_key;
    unsigned deleted; /* the keys of the ranks below this are gone */
    float zipf_sums[RECORDS];
};

static char error[256];

const char *records_error(void)
{
    return error;
}

static bool fail(const struct records *records, const char *reason)
{
    snprintf(error, sizeof(error), "%s: %s", records->path,
             reason ? reason : sqlite3_errmsg(records->database));
    return false;
}

static uint32_t draw(struct records *records)
{
    records->random = records->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(records->random >> 32);
}

static unsigned key_of_rank(unsigned rank)
{
    return rank * SCATTER % RECORDS;
}

static unsigned uniform_key(struct records *records)
{
    return key_of_rank(records->deleted + draw(records) % (RECORDS - records->deleted));
}

static unsigned zipf_key(struct records *records)
{
    unsigned low = 0, high = RECORDS - records->deleted - 1;
    float point = (float)draw(records) / (float)UINT32_MAX * records->zipf_sums[high];

    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (records->zipf_sums[middle] < point)
            low = middle + 1;
        else
            high = middle;
    }
    return key_of_rank(records->deleted + low);
}

/* A value begins with its key, so that a query can tell that it got the right one. */
static bool query(struct records *records, unsigned key)
{
    sqlite3_stmt *statement = records->statements[RECORD_QUERY];

    sqlite3_bind_int64(statement, 1, key);
    bool right = sqlite3_step(statement) == SQLITE_ROW &&
                 sqlite3_column_bytes(statement, 0) == RECORD_BYTES &&
                 memcmp(sqlite3_column_blob(statement, 0), &key, sizeof(key)) == 0;
    if (sqlite3_reset(statement) != SQLITE_OK)
        return fail(records, NULL);
    return right || fail(records, "a query gave the wrong record");
}

static bool change(struct records *records, enum record_operation operation, unsigned key)
{
    static char value[RECORD_BYTES];
    sqlite3_stmt *statement = records->statements[operation];

    sqlite3_bind_int64(statement, 1, key);
    if (operation != RECORD_DELETE) {
        memset(value, 'a' + (int)(++records->version % 26), sizeof(value));
        memcpy(value, &key, sizeof(key));
        memcpy(value + sizeof(key), &records->version, sizeof(records->version));
        sqlite3_bind_blob(statement, 2, value, sizeof(value), SQLITE_STATIC);
    }
    sqlite3_step(statement);
    if (sqlite3_reset(statement) != SQLITE_OK)
        return fail(records, NULL);
    return sqlite3_changes(records->database) == 1 || fail(records, "a change missed its record");
}

static bool run_one(struct records *records, enum record_operation operation, unsigned turn)
{
    switch (operation) {
    case RECORD_INSERT:
        return change(records, operation, records->next_key++);
    case RECORD_UPDATE:
        return change(records, operation, uniform_key(records));
    case RECORD_QUERY:
        return query(records, uniform_key(records));
    case RECORD_DELETE:
        if (records->deleted == RECORDS - 1)
            return fail(records, "no records are left to delete");
        return change(records, operation, key_of_rank(records->deleted++));
    default:
        return turn % 2 ? change(records, RECORD_UPDATE, zipf_key(records))
                        : query(records, zipf_key(records));
    }
}

bool records_run(struct records *records, enum record_operation operation, unsigned count)
{
    for (unsigned turn = 0; turn < count; turn++)
        if (!run_one(records, operation, turn))
            return false;
    return true;
}

static bool execute(const struct records *records, const char *text)
{
    return sqlite3_exec(records->database, text, NULL, NULL, NULL) == SQLITE_OK ||
           fail(records, NULL);
}

static bool load(struct records *records)
{
    if (sqlite3_open(records->path, &records->database) != SQLITE_OK)
        return fail(records, NULL);
    if (!execute(records, "CREATE TABLE records (key INTEGER PRIMARY KEY, value BLOB); BEGIN"))
        return false;
    for (int i = 0; i < RECORD_YCSB_A; i++)
        if (sqlite3_prepare_v2(records->database, statement_texts[i], -1, &records->statements[i],
                               NULL) != SQLITE_OK)
            return fail(records, NULL);
    return records_run(records, RECORD_INSERT, RECORDS) && execute(records, "COMMIT");
}

struct records *records_create(const char *path)
{
    struct records *records = calloc(1, sizeof(*records));
    char *copy = sqlite3_mprintf("%s", path);
    double sum = 0;

    if (!records || !copy) {
        free(records);
        sqlite3_free(copy);
        snprintf(error, sizeof(error), "out of memory");
        return NULL;
    }
    records->path = copy;
    for (unsigned rank = 0; rank < RECORDS; rank++) {
        sum += pow(rank + 1, -ZIPF_EXPONENT);
        records->zipf_sums[rank] = (float)sum;
    }
    remove(path);
    if (load(records))
        return records;
    records_destroy(records);
    return NULL;
}

void records_destroy(struct records *records)
{
    for (int i = 0; i < RECORD_YCSB_A; i++)
        sqlite3_finalize(records->statements[i]);
    sqlite3_close(records->database);
    remove(records->path);
    sqlite3_free(records->path);
    free(records);
}
