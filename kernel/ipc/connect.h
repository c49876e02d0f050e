/*
 * The life of a connection.
 *
 * The client's capability keeps it open. Once closed it takes no new call, but it stays until the
 * last thread that came in by it has left the server; only then is the server told.
 */
#pragma once

#include <object/connection.h>
#include <sched/next.h>

long connection_register_server(struct cap_group *group, uintptr_t handler, uint32_t flags);

/* The caller gets the one reference. */
long connection_create(struct cap_group *client, struct cap_group *server, uint32_t flags,
                       struct connection **connection);

/* For a process that has died: later calls to it fail, and its clients stop paying for it. */
void connection_refuse_calls(const struct cap_group *server);

/*
 * Frees the closed connections that no thread is inside any more, and the records of dead processes
 * that no chain of calls needs. It pauses the ends of each connection that it frees.
 */
void connection_sweep(void);

/* Waits, as a system call, for a badge that is gone. `badge` is in the server's memory. */
struct next connection_wait_closed(struct cap_group *server, deadline_t deadline, badge_t *badge);

/* Whether the server has a connection from that process, or has yet to clean up after one. */
bool connection_lingers(const struct cap_group *server, uint32_t pid);

void connection_describe(const struct connection *connection, struct connection_info *info);
uint64_t connection_calls_served(const struct cap_group *server);
uint64_t connection_gate_calls(void);
