/* All that httpd needs beyond POSIX. */
#pragma once

#include <stdio.h>

/* Tells whoever started httpd that connections will now be accepted. */
void platform_announce_ready(void);

/* Writes an HTML page that shows the system as it is now. */
void platform_describe_system(FILE *out);

/*
 * Memory that can be reached only between platform_open_vault and platform_close_vault. A new one
 * is closed. platform_make_vault gives its number, or a negated error.
 */
int platform_make_vault(size_t bytes, void **memory);
void platform_open_vault(int vault);
void platform_close_vault(int vault);
void platform_destroy_vault(int vault); /* open or closed */
