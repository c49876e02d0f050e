/*
 * Capabilities in passing. An offer waits on the thread until the other end accepts it, so nobody
 * can fill another's table, and calls that pass none, by gate or not, pay nothing.
 */
#pragma once

#include <object/connection.h>

/* Takes over the reference in `cap`, also when it fails. */
long offer_make(struct thread *thread, const struct endpoint *to, uint32_t position,
                struct capability cap);

cap_t offer_accept(struct thread *thread, const struct endpoint *end, uint32_t position);

/* The thread's offers on one connection, or with NULL on all. */
void offers_withdraw(struct thread *thread, const struct connection *connection);
