#include <stdio.h>
#include <string.h>

#include <chcore/json.h>
#include <chcore/syscall.h>

#include "utility.h"

const char utility_usage[] = "free [--json]";

static void print_json(const struct system_info *info)
{
    struct json line = json_begin(stdout);

    json_uint(&line, "total_bytes", info->total_bytes);
    json_uint(&line, "used_bytes", info->total_bytes - info->free_bytes);
    json_uint(&line, "free_bytes", info->free_bytes);
    json_uint(&line, "available_bytes", info->available_bytes);
    json_uint(&line, "job_bytes", info->job_bytes);
    json_uint(&line, "free_keys", info->free_keys);
    json_uint(&line, "processes", info->processes);
    json_uint(&line, "threads", info->threads);
    json_end(&line);
}

static void print_table(const struct system_info *info)
{
    printf("%-12s %10s %10s %10s %10s\n", "", "TOTAL", "USED", "FREE", "AVAILABLE");
    printf("%-12s %10lu %10lu %10lu %10lu\n", "memory (KiB)", info->total_bytes / 1024,
           (info->total_bytes - info->free_bytes) / 1024, info->free_bytes / 1024,
           info->available_bytes / 1024);
    if (info->domains_refused[0])
        printf("no domains%s: %s\n", info->shared_refused[0] ? "" : " in ring 0",
               info->domains_refused);
    else
        printf("%-12s %10u %10u %10u\n", "keys", MAX_DOMAINS, MAX_DOMAINS - info->free_keys,
               info->free_keys);
}

int main(int argc, char **argv)
{
    bool json = wants_json(argc, argv);
    struct system_info info = {0};
    long result = usys_system_info(&info);

    if (result < 0)
        return fail("%s", strerror((int)-result));
    (json ? print_json : print_table)(&info);
    return finish(0);
}
