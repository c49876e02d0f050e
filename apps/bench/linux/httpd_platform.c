/* What httpd needs beyond POSIX, on Linux. */
#include <err.h>
#include <unistd.h>

#include "../../httpd/platform.h"

/* The command ends once the server listens, so a script needs no pause. */
void platform_announce_ready(void)
{
    if (daemon(1, 1) != 0)
        err(1, "cannot go into the background");
}

void platform_describe_system(FILE *out)
{
    fputs("<!doctype html><title>Linux</title><p>This is Linux.\n", out);
}
