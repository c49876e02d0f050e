#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>

#include "utility.h"

#define KIB 1024

const char utility_usage[] = "df [--json]";

static void print(const char *point, const struct statvfs *usage, bool as_json)
{
    unsigned long total = usage->f_blocks * usage->f_frsize;
    unsigned long available = usage->f_bavail * usage->f_frsize;
    unsigned long files = usage->f_files - usage->f_ffree;

    if (as_json)
        printf("{\"mount\":\"%s\",\"total_bytes\":%lu,\"free_bytes\":%lu,\"files\":%lu,"
               "\"free_files\":%lu}\n",
               point, total, available, files, (unsigned long)usage->f_ffree);
    else
        printf("%-6s %11lu %11lu %11lu %9lu%s\n", point, total / KIB, (total - available) / KIB,
               available / KIB, files, usage->f_flag & ST_RDONLY ? "  read-only" : "");
}

int main(int argc, char **argv)
{
    static const char *const points[] = {"/", "/tmp", "/data"};
    bool as_json = wants_json(argc, argv);
    unsigned long root = 0;
    int failed = 0;

    if (!as_json)
        printf("%-6s %11s %11s %11s %9s\n", "MOUNT", "TOTAL KiB", "USED KiB", "FREE KiB", "FILES");
    for (size_t i = 0; i < sizeof(points) / sizeof(*points); i++) {
        struct statvfs usage;

        if (statvfs(points[i], &usage) < 0)
            failed = fail("%s: %s", points[i], strerror(errno));
        else if (i == 0 || usage.f_fsid != root) /* or else nothing is mounted there */
            print(points[i], &usage, as_json);
        if (i == 0)
            root = usage.f_fsid;
    }
    return finish(failed);
}
