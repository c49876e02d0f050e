#include <stdio.h>
#include <string.h>

#include <chcore/json.h>
#include <chcore/process.h>

#include "utility.h"

const char utility_usage[] = "ps [--json]";

static void print_json(const struct process_entry *entry)
{
    const struct process_info *info = &entry->info;
    struct json line = json_begin(stdout);

    json_string(&line, "name", info->name);
    json_uint(&line, "pid", info->pid);
    json_string(&line, "placement", placement_name(info->placement));
    if (info->key)
        json_uint(&line, "key", info->key);
    else
        json_null(&line, "key");
    json_uint(&line, "space", info->space);
    json_uint(&line, "restarts", entry->restarts);
    json_bool(&line, "pinned", entry->pinned);
    json_bool(&line, "admin", entry->admin);
    json_uint(&line, "memory_bytes", info->resident_bytes);
    json_uint(&line, "parent", entry->parent);
    json_uint(&line, "threads", info->threads);
    json_uint(&line, "calls_served", info->calls_served);
    json_string(&line, "service", entry->service[0] ? entry->service : NULL);
    json_end(&line);
}

static void print_row(const struct process_entry *entry)
{
    const struct process_info *info = &entry->info;
    char key[12] = "-";

    if (info->key)
        snprintf(key, sizeof(key), "%u", info->key);
    printf("%5u %6u  %-9s %3s %5u %8u %7u %8luK %10lu  %s\n", info->pid, entry->parent,
           placement_name(info->placement), key, info->space, entry->restarts, info->threads,
           info->resident_bytes / 1024, info->calls_served, info->name);
}

int main(int argc, char **argv)
{
    bool json = wants_json(argc, argv);
    struct process_entry entry;
    long pid = 0;

    if (!json)
        puts("  PID PARENT  PLACEMENT KEY SPACE RESTARTS THREADS    MEMORY      CALLS  NAME");
    while ((pid = process_next((uint32_t)pid, &entry)) > 0)
        (json ? print_json : print_row)(&entry);
    return finish(pid == -ESRCH ? 0 : fail("%s", strerror((int)-pid)));
}
