/*
 * The measured part of `bench apps`, on any system: a ported server, which is started here, and a
 * client on one connection, which checks every reply.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Puts the processes where case `index` wants them. Complains if it fails. */
typedef bool app_arranger(unsigned index, pid_t server);

/*
 * Measures each server that is installed, once for each of `places`, which end the cases' names
 * and are followed by NULL. `arrange` may be NULL. A server that is absent fails only if the
 * command line names one of its cases, or if all are absent.
 */
bool measure_apps(const char *const *places, app_arranger *arrange);
