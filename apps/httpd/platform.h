/* All that httpd needs beyond POSIX. */
#pragma once

#include <stdio.h>

/* Tells whoever started httpd that connections will now be accepted. */
void platform_announce_ready(void);

/* Writes an HTML page that shows the system as it is now. */
void platform_describe_system(FILE *out);
