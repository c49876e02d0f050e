/* The pages of a connection that VMFUNC carries. gates/bridge.inc says what is in them. */
#pragma once

#include <gate.h>
#include <ipc/carrier.h>

/*
 * Maps them, and adds them to the description; or gives false for want of memory. bridge_remove
 * follows in either case, while both spaces are paused or before anything has led to the pages.
 */
bool bridge_install(struct connection *connection, struct gate_connection *description);
void bridge_remove(struct connection *connection);

uintptr_t bridge_address(const struct connection *connection);

/* Adds where they are, for a specimen. */
void bridge_describe(const struct connection *connection, struct gate_connection *description);

/* For an address that is in no slot of the space. */
enum code_kind bridge_locate(const struct space *space, uintptr_t rip);

/* For the audit, which gives a leaf entry at an address among the bridges. */
bool bridge_is_rightly_mapped(const struct space *space, uintptr_t address, uint64_t entry);
