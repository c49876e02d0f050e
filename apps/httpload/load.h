/*
 * The load generator behind httpload, `bench http`, demo and selftest. One thread keeps a request
 * in flight on each of several connections to 127.0.0.1, and checks every reply against the file.
 * Nothing is retried: a request that meets any trouble counts as failed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define LOAD_MAX_CLIENTS 500
#define LOAD_PATIENCE_SECONDS 20 /* a server silent for this long fails all that remains */

struct load_plan {
    const char *root;   /* where the server's files are */
    const char *target; /* as in a URL; bytes that a request line cannot carry are escaped */
    uint16_t port;
    unsigned clients; /* 1 to LOAD_MAX_CLIENTS */
    bool close;       /* a connection for each request */
    /* Optional. Called when request `number`, counting from 1, is sent and its reply not read. */
    void (*in_flight)(uint64_t number, void *context);
    void *context;
};

struct load_totals {
    uint64_t requests;
    uint64_t failed;
    uint64_t bytes; /* in the bodies of right replies */
    char first_failure[128];
};

struct load;

/* Gives 0, -ENOMEM or -ENAMETOOLONG. */
int load_create(const struct load_plan *plan, struct load **created);

/* Makes more requests, and gives the totals so far. A lone client stays connected between runs. */
const struct load_totals *load_run(struct load *load, uint64_t requests);

void load_destroy(struct load *load);
