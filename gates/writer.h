/* Copying templates into a page, for the files that say what goes where. */
#pragma once

#include "gate.h"
#include "templates.h"

#define INT3 0xcc /* fills every byte of a page that holds no code */

struct writer {
    uint8_t *page;
    uintptr_t address; /* where the page will run */
    const uint64_t *fields;
    uint64_t conditions;
    size_t at;
};

/* Adds a part at `out->at`. False if it holds a forbidden sequence that its template does not. */
bool writer_add(struct writer *out, unsigned part);

/* Fills in the fields that any carrier needs, and writes the head of both entries. */
bool writer_begin(struct gate_connection *connection, uint64_t fields[FIELD_COUNT],
                  struct writer *client, struct writer *server);

/* Gives each end's way a fresh token, with its tail in the upper half of that end's PKRU. */
bool writer_draw_tokens(uint64_t fields[FIELD_COUNT]);
