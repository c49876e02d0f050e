#include "stacks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BUCKET_BITS 20
#define MAX_DEPTH 128 /* deeper calls are charged to the chain at this depth */

struct node {
    node_t parent;
    uint32_t block;
    node_t next; /* in its bucket */
    uint64_t runs;
};

struct shadow {
    uint64_t stack;
    struct shadow *next; /* in its bucket */
    unsigned depth;
    uint64_t addresses[MAX_DEPTH];
    node_t chains[MAX_DEPTH];
};

static struct node *nodes;
static size_t node_count = 1;
static size_t node_room;
static node_t node_buckets[1 << BUCKET_BITS];
static struct shadow *shadow_buckets[1 << BUCKET_BITS];

void *resized(void *memory, size_t bytes)
{
    memory = realloc(memory, bytes);
    if (!memory) {
        fputs("error: the profiler is out of memory\n", stderr);
        _Exit(1);
    }
    return memory;
}

static size_t bucket_of(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS);
}

static node_t find_node(node_t parent, uint32_t block)
{
    node_t *bucket = &node_buckets[bucket_of((uint64_t)parent << 32 | block)];
    for (node_t node = *bucket; node; node = nodes[node].next)
        if (nodes[node].parent == parent && nodes[node].block == block)
            return node;

    if (node_count >= node_room) {
        node_room = 2 * node_count;
        nodes = resized(nodes, node_room * sizeof(*nodes));
    }
    nodes[node_count] = (struct node){.parent = parent, .block = block, .next = *bucket};
    return *bucket = (node_t)node_count++;
}

/* Frames at or below `address` are over, whether they returned or were jumped out of. */
static struct shadow *unwound(uint64_t stack, uint64_t address)
{
    struct shadow **link = &shadow_buckets[bucket_of(stack)];
    while (*link && (*link)->stack != stack)
        link = &(*link)->next;
    if (!*link) {
        *link = memset(resized(NULL, sizeof(**link)), 0, sizeof(**link));
        (*link)->stack = stack;
    }
    struct shadow *shadow = *link;
    while (shadow->depth && shadow->addresses[shadow->depth - 1] <= address)
        shadow->depth--;
    return shadow;
}

static node_t chain_of(const struct shadow *shadow)
{
    return shadow->depth ? shadow->chains[shadow->depth - 1] : 0;
}

void stacks_count(node_t chain, uint32_t block)
{
    node_t node = find_node(chain, block);
    nodes[node].runs++;
}

node_t stacks_call(uint64_t stack, uint64_t address, uint32_t block)
{
    struct shadow *shadow = unwound(stack, address);
    if (shadow->depth < MAX_DEPTH) {
        node_t chain = find_node(chain_of(shadow), block);
        shadow->addresses[shadow->depth] = address;
        shadow->chains[shadow->depth++] = chain;
    }
    return chain_of(shadow);
}

node_t stacks_return(uint64_t stack, uint64_t address)
{
    return chain_of(unwound(stack, address));
}

void stacks_forget_counts(void)
{
    for (size_t i = 1; i < node_count; i++)
        nodes[i].runs = 0;
}

void stacks_write(FILE *out)
{
    for (size_t i = 1; i < node_count; i++)
        fprintf(out, "node %u %u %" PRIu64 "\n", nodes[i].parent, nodes[i].block, nodes[i].runs);
}
