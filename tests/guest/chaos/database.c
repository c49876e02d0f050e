/*
 * Commits numbered transactions, with the default settings. Each adds a row, drops an old one
 * and moves a counter. After any error, or a kill, the database is opened anew and audited.
 */
#include <stdio.h>
#include <string.h>

#include <sqlite3.h>

#include "chaos.h"

#define PATH "/data/chaos.db"
#define ROWS_KEPT 40

/* The text of row `id`: up to 6,000 bytes, so that some rows overflow their page. */
#define TEXT_OF(id) "printf('%.*c', 1 + " id " * 769 % 6000, char(65 + " id " % 26))"

static const char schema[] = "BEGIN;"
                             "CREATE TABLE IF NOT EXISTS rows(id INTEGER PRIMARY KEY, text);"
                             "CREATE TABLE IF NOT EXISTS counter AS SELECT 0 AS last;"
                             "COMMIT";

static const char audit_query[] =
    "SELECT last, (SELECT count(*) FROM rows),"
    " (SELECT count(*) FROM rows WHERE id <= last AND id > last - ?1 AND text = " TEXT_OF(
        "id") "), (SELECT group_concat(integrity_check) FROM pragma_integrity_check) FROM counter";

/* A check that could not read a page says so in its findings, and has found nothing. */
static bool was_cut_short(const char *findings)
{
    return strstr(findings, "unable to get the page") || strstr(findings, "ailed to ");
}

/* Gives the number of the last transaction, or -1 after an error. */
static int64_t judge(sqlite3_stmt *row)
{
    int64_t promised = report(JOB_DATABASE, ASK_LAST_DONE, 0);
    int64_t last = sqlite3_column_int64(row, 0);
    int64_t wanted = last < ROWS_KEPT ? last : ROWS_KEPT;
    const char *findings = (const char *)sqlite3_column_text(row, 3);

    if (!findings || was_cut_short(findings))
        return -1;
    if (strcmp(findings, "ok") != 0)
        report_text(JOB_DATABASE, REPORT_WRONG, "the database is damaged: %s", findings);
    if (last < promised)
        report_text(JOB_DATABASE, REPORT_WRONG, "commit %ld is lost; the last is %ld", promised,
                    last);
    if (sqlite3_column_int64(row, 1) != wanted || sqlite3_column_int64(row, 2) != wanted)
        report_text(JOB_DATABASE, REPORT_WRONG, "the rows do not match commit %ld", last);
    return last;
}

static int64_t audit(sqlite3 *database)
{
    sqlite3_stmt *query = NULL;
    int64_t last = -1;

    if (sqlite3_exec(database, schema, NULL, NULL, NULL) == SQLITE_OK &&
        sqlite3_prepare_v2(database, audit_query, -1, &query, NULL) == SQLITE_OK &&
        sqlite3_bind_int(query, 1, ROWS_KEPT) == SQLITE_OK && sqlite3_step(query) == SQLITE_ROW)
        last = judge(query);
    sqlite3_finalize(query);
    return last;
}

static bool commit(sqlite3 *database, int64_t number)
{
    char text[400];

    snprintf(text, sizeof(text),
             "BEGIN; UPDATE counter SET last = last + 1;"
             "INSERT INTO rows SELECT %ld, %s FROM counter;"
             "DELETE FROM rows WHERE id = %ld; COMMIT",
             number, TEXT_OF("last"), number - ROWS_KEPT);
    return sqlite3_exec(database, text, NULL, NULL, NULL) == SQLITE_OK;
}

void work_on_database(void)
{
    for (;;) {
        sqlite3 *database = NULL;
        int64_t last = sqlite3_open(PATH, &database) == SQLITE_OK ? audit(database) : -1;

        while (last >= 0 && commit(database, ++last))
            report(JOB_DATABASE, REPORT_DONE, last);
        report_text(JOB_DATABASE, REPORT_TROUBLE, "SQLite: %s (%d)", sqlite3_errmsg(database),
                    sqlite3_extended_errcode(database));
        sqlite3_close(database);
        usys_sleep(deadline_after(2 * MS));
    }
}
