/* All that httpd needs beyond POSIX. */
#pragma once

/* Tells whoever started httpd that connections will now be accepted. */
void platform_announce_ready(void);
