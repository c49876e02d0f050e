/* What httpd needs beyond POSIX, on Linux. */
#include <err.h>
#include <errno.h>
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

int platform_make_vault(size_t bytes, void **memory)
{
    (void)bytes, (void)memory;
    return -ENOTSUP;
}

/* There is no vault to give these. */
void platform_open_vault(int vault)
{
    errx(1, "there is no vault %d", vault);
}

void platform_close_vault(int vault) __attribute__((alias("platform_open_vault")));
void platform_destroy_vault(int vault) __attribute__((alias("platform_open_vault")));
