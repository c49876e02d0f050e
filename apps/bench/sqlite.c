/* bench sqlite: SQLite in /lib/bench-sqlite, over the servers fs and ramdisk. */
#include <stdio.h>
#include <string.h>

#include <chcore/fs.h>
#include <chcore/process.h>

#include "arrangement.h"
#include "bench.h"
#include "delegate.h"
#include "helper.h"
#include "sqlite_workload.h"

static struct server {
    const char *name;
    uint32_t pid;
    enum placement original;
} servers[] = {{.name = "fs"}, {.name = "ramdisk"}};

static bool find_server(struct server *server)
{
    struct process_entry entry;
    long pid = process_find(server->name, NULL);

    if (pid < 0 || process_describe((uint32_t)pid, &entry) < 0)
        return complain("%s is not running", server->name);
    server->pid = (uint32_t)pid;
    server->original = entry.info.placement;
    return true;
}

static bool set_page_cache(bool enabled)
{
    int error = fs_set_page_cache(enabled);

    return error == 0 || complain("cannot switch the page cache: %s", strerror(-error));
}

static bool measure_case(enum record_operation operation, const struct arrangement *arrangement)
{
    static char name[32];

    snprintf(name, sizeof(name), "%s-%s", record_operation_names[operation], arrangement->name);
    begin_case(name);
    if (!is_wanted(name))
        return true;
    for (size_t i = 0; i < COUNT_OF(servers); i++)
        if (!place(servers[i].pid, arrangement->servers, NULL))
            return false;
    return delegate_case("/lib/bench-sqlite", arrangement->applications, name,
                         record_operation_names[operation]);
}

bool bench_sqlite(void)
{
    bool all = true;

    for (size_t i = 0; i < COUNT_OF(servers); i++)
        if (!find_server(&servers[i]))
            return false;
    /* Either way, since an interrupted run may have left it off. */
    if (!set_page_cache(wants_page_cache()))
        return false;
    for (int operation = 0; operation < RECORD_OPERATIONS; operation++)
        for (const struct arrangement *p = possible_arrangements(); p->name; p++)
            all &= measure_case(operation, p);

    begin_case(NULL);
    for (size_t i = 0; i < COUNT_OF(servers); i++)
        all &= place(servers[i].pid, servers[i].original, NULL);
    return set_page_cache(true) && all;
}
