/*
 * What a volume should hold, kept as plainly as possible. Paths are made of a few names. A file has
 * bytes only in a few zones, which lie where its map changes shape.
 */
#pragma once

#include "disk.h"

#define NAMES 5
#define NODES 160
#define ROOT 1
#define ZONES 4
#define ZONE_BYTES (6UL * DISK_BLOCK)
#define PATH_BYTES 16384

struct contents {
    struct contents *next; /* of all that were made */
    unsigned char zones[ZONES][ZONE_BYTES];
};

struct model_node {
    uint32_t identity; /* never used again; 0 for a free node */
    bool is_directory;
    uint32_t links;
    uint32_t opens;
    uint64_t size;
    const struct contents *contents; /* never changed, so a model can be copied. NULL is zeros */
    uint8_t children[NAMES];
};

struct model {
    struct model_node nodes[NODES];
};

extern const uint64_t zone_starts[ZONES];
const char *name_text(unsigned name);

/* A copy of the node's contents to change, which the node now has. */
struct contents *model_rewrite(struct model_node *node);
void model_forget_contents(void);

/*
 * Whether the volume has the names, types, sizes and links of `model`, and each byte of each file
 * is as in one of the models from `oldest` to `newest`.
 */
bool model_matches(struct volume *volume, const struct model *model, const struct model *oldest,
                   const struct model *newest);
