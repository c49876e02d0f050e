/*
 * One connection. It never blocks: each step does what can be done now, and says which poll event
 * it needs next. Times are in milliseconds, on any clock that does not go back.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct client;

extern const size_t client_bytes;

/*
 * Takes over the socket, with all its state in `client_bytes` of memory. The first event needed is
 * POLLIN. `patience` is the time allowed for each whole request head, and for any progress with a
 * reply.
 */
void client_start(struct client *client, int fd, uint64_t now, uint64_t patience);

/* Call when the event has come. Gives POLLIN, POLLOUT, or 0 once the connection is finished. */
short client_step(struct client *client, uint64_t now);

uint64_t client_deadline(const struct client *client);

/* Call when the deadline has passed. Gives the same as client_step. */
short client_expire(struct client *client, uint64_t now);

/* Closes the socket. The memory is the caller's to free. */
void client_stop(struct client *client);
