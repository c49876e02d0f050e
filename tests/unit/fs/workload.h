/* Random operations, made on a volume and on the model, whose results must agree. */
#pragma once

#include "model.h"

#define OPEN_FILES 3

struct workload {
    struct volume *volume;
    struct model model;
    uint32_t last_identity;
    unsigned times_full;
    struct {
        unsigned node; /* 0 if this one is not open */
        uint32_t inode;
    } open[OPEN_FILES];
};

void workload_start(struct workload *work, struct volume *volume);

/* Gives whether the operation was one that makes all earlier ones durable. */
bool workload_step(struct workload *work);
