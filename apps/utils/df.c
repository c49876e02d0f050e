#include <stdio.h>
#include <sys/statvfs.h>

#include <chcore/json.h>

#include "utility.h"

#define KIB 1024

const char utility_usage[] = "df [--json]";

static void print_json(const char *point, const struct statvfs *space)
{
    struct json line = json_begin(stdout);

    json_string(&line, "mount", point);
    json_uint(&line, "total_bytes", space->f_blocks * space->f_frsize);
    json_uint(&line, "free_bytes", space->f_bavail * space->f_frsize);
    json_uint(&line, "files", space->f_files - space->f_ffree);
    json_uint(&line, "free_files", space->f_ffree);
    json_end(&line);
}

static void print_row(const char *point, const struct statvfs *space)
{
    unsigned long total = space->f_blocks * space->f_frsize;
    unsigned long available = space->f_bavail * space->f_frsize;
    unsigned long files = space->f_files - space->f_ffree;

    printf("%-6s %11lu %11lu %11lu %9lu%s\n", point, total / KIB, (total - available) / KIB,
           available / KIB, files, space->f_flag & ST_RDONLY ? "  read-only" : "");
}

int main(int argc, char **argv)
{
    static const char *const points[] = {"/", "/tmp", "/data"};
    bool json = wants_json(argc, argv);
    unsigned long root = 0;
    int failed = 0;

    if (!json)
        printf("%-6s %11s %11s %11s %9s\n", "MOUNT", "TOTAL KiB", "USED KiB", "FREE KiB", "FILES");
    for (size_t i = 0; i < sizeof(points) / sizeof(*points); i++) {
        struct statvfs space = {0};

        if (statvfs(points[i], &space) < 0)
            failed = fail_on(points[i]);
        else if (i == 0 || space.f_fsid != root) /* or else nothing is mounted there */
            (json ? print_json : print_row)(points[i], &space);
        if (i == 0)
            root = space.f_fsid;
    }
    return finish(failed);
}
