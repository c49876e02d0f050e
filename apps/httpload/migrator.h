/* --migrate-every: all that httpload needs beyond POSIX. Each function reports its own failure. */
#pragma once

#include <stdbool.h>

/* Finds socket, tcpip, loopback and httpd, and notes where they are. */
bool migrator_start(void);

/* Moves the next of them, in that order, to its other placement. */
bool migrator_move_next(void);

/* Puts them all back where migrator_start found them. */
bool migrator_restore(void);
