/*
 * The code that the kernel puts into a slot: connection entries and the syscall page.
 *
 * Code is replaced by mapping another frame, never by writing to a live one. No stopped thread is
 * ever inside the part that changes (see trap/trap.c), so replacing it needs no waiting.
 */
#pragma once

#include <object/connection.h>

/* Maps both entries of a new connection. */
long entries_create(struct connection *connection);
void entries_remove(struct endpoint *end);

/*
 * Going over to gates has two steps, so that a migration can fail before it has changed anything.
 * The server has a key; a client without one gets to keep its stub, and the server a reply gate.
 * After entries_use_*, which give whether they changed something, the caller flushes the TLB.
 */
long entries_write_gates(struct connection *connection, unsigned client_key, unsigned server_key);
void entries_discard_gates(struct connection *connection);
bool entries_use_gates(struct connection *connection);
bool entries_use_stubs(struct connection *connection);

/* What the connection's gate is like, made without going near the real one or its tokens. */
void entries_write_specimen(const struct connection *connection, struct gate_pages *pages);

/* Each gives a frame for the group's syscall page, with a reference for the caller. */
long entries_write_domain_syscalls(const struct cap_group *group, unsigned key, void **frame);
void *entries_ring3_syscalls(void);

enum code_place {
    PLACE_PLAIN,  /* nothing here is ever replaced by other code */
    PLACE_STUB,   /* can be run again from its start */
    PLACE_GATE,   /* must be run to its end, and PKRU may be a jumper's choice */
    PLACE_KERNEL, /* likewise, but honest threads pass here with interrupts off */
};

/* For PLACE_STUB, also says where it starts. */
enum code_place entries_locate(uintptr_t rip, uintptr_t *start);
