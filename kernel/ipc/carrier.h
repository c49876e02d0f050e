/*
 * What carries a connection's calls, and the code that the kernel writes into a slot for that.
 *
 * An entry is rewritten in place, while the spaces of both ends are paused. No stopped thread is
 * ever inside the part that changes (see trap/trap.c), so no call has to end first.
 */
#pragma once

#include <object/connection.h>

/* The one place where a carrier is chosen. */
enum carrier carrier_between(const struct place *client, const struct place *server);

/* Writes and maps both entries of a new connection. */
long carrier_start(struct connection *connection);

/*
 * Asks again, after either end has moved or the connection has closed. This cannot fail: if a
 * carrier cannot be had, the kernel carries the calls. Gives whether it rewrote anything.
 */
bool carrier_refresh(struct connection *connection);

/* Before its entries are unmapped. */
void carrier_stop(struct connection *connection);

/* What the connection's gate is like, made without going near the real one or its tokens. */
void carrier_write_specimen(const struct connection *connection, struct gate_pages *pages);

/* How a thread that is stopped at some address must be treated. */
enum code_kind {
    CODE_PLAIN,  /* nothing here is ever replaced by other code */
    CODE_STUB,   /* it can be run again from its start */
    CODE_GATE,   /* it must be run to its end, and PKRU may be a jumper's choice */
    CODE_KERNEL, /* likewise, but honest threads pass here with interrupts off */
    CODE_ASTRAY, /* just past a VMFUNC that was given a false index */
};

/* For an address in the slot of `group`. For CODE_STUB, it also says where the stub starts. */
enum code_kind carrier_locate(const struct cap_group *group, uintptr_t rip, uintptr_t *start);
