/* Calls on the socket server, as libc makes them. An error is a negative result. */
#pragma once

#include <chcore/proto/socket.h>

#include "threads.h"
#include "wire.h"

#define CALL_BYTES 64000 /* the most for one send or receive */

/* One end of a connection. Every stream carries the same pattern, from a start of its own. */
struct end {
    uint32_t handle;
    size_t sent;
    size_t received;
    size_t own_start;
    size_t peer_start;
};

/* Connects two ends by way of `host`. */
long connect_ends(uint32_t host, struct end *client, struct end *server);

long send_pattern(struct end *end, size_t size, uint32_t flags);

/* Fails the case unless the bytes are the next of the peer's pattern. */
long receive_pattern(struct end *end, size_t size, uint32_t flags);

/* Sends until the peer's buffer and the end's own are both full. */
void fill_up(struct end *end);

/* Receives to the end of the stream, and gives 0 or the error that it ends with. */
long drain(struct end *end);

long await_events(const struct end *end, uint16_t events);
long set_option(const struct end *end, enum net_option option, int64_t value);
long get_option(const struct end *end, enum net_option option);
long shut_writing(const struct end *end);
long close_end(const struct end *end);
long reset_end(const struct end *end);

/* Mends the wire and waits. Fails the case unless the stack then frees all and stops its timer. */
void check_that_all_comes_to_rest(void);
