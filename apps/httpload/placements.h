/*
 * Moves the processes that answer an HTTP request, and puts them back afterwards. A function that
 * fails has said why on standard error, after `program`.
 */
#pragma once

#include <chcore/process.h>

enum web_process {
    WEB_SOCKET,
    WEB_TCPIP,
    WEB_LOOPBACK,
    WEB_HTTPD,
    WEB_PROCESS_COUNT,
};

#define WEB_SERVER_COUNT WEB_HTTPD /* the network servers come first */

struct placements {
    const char *program;
    uint32_t pids[WEB_PROCESS_COUNT];
    enum placement original[WEB_PROCESS_COUNT];
    uint32_t original_space[WEB_PROCESS_COUNT];
};

extern const char *const web_process_names[WEB_PROCESS_COUNT];

/* Finds the processes and notes where they are. */
bool placements_save(struct placements *saved, const char *program);

/* Gives 1 if it moved, 0 if it was there already, or a negated error. `cost` may be NULL. */
long placements_move(const struct placements *saved, enum web_process process, enum placement to,
                     struct migration_cost *cost);

bool placements_restore(const struct placements *saved);
