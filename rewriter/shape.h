/*
 * As much of an instruction as following the flow of control needs.
 *
 * That depends only on the bytes before its displacement and its immediate, and a program has few
 * different such beginnings. So Zydis is asked once about each, and a tree keeps the answers.
 */
#pragma once

#include "../elf/binary.h"

enum trait {
    TRAIT_STOPS = 1 << 0, /* control does not go on to the next instruction */
    TRAIT_CALL = 1 << 1,
    TRAIT_JUMP = 1 << 2,
    TRAIT_DIRECT = 1 << 3, /* a branch whose goal is an offset in the instruction */
    TRAIT_RIP_RELATIVE = 1 << 4,
    TRAIT_LEA = 1 << 5,
    TRAIT_FILLER = 1 << 6,
};

struct shape {
    uint8_t length;      /* 0 if the bytes are no instruction */
    uint8_t traits;      /* a bit for each of enum trait */
    uint8_t offset_at;   /* where the offset of a direct branch or a RIP-relative operand lies */
    uint8_t offset_size; /* in bytes */
};

/*
 * A node of the tree is 256 branches, one for each value of the next byte. A branch is a shape, or
 * the index of another node's first branch, or 0 if that is not known yet. An index has 0 where a
 * shape has its length.
 */
union branch {
    struct shape shape;
    uint32_t node;
};

struct shapes {
    union branch *tree;
    size_t count; /* of branches */
    size_t capacity;
};

/* These may look at this many bytes past the end of those that they are given. */
#define SHAPE_OVERRUN 16

/* False for want of memory. `tree` is to be freed. */
bool shapes_prepare(struct shapes *shapes, size_t code_bytes);

struct shape shape_learn(struct shapes *shapes, struct span bytes);

/* Its length is 0 if the tree does not know it. */
static inline struct shape shape_recall(const union branch *tree, const uint8_t *bytes)
{
    uint32_t branch = tree[*bytes].node;

    while (!(uint8_t)branch && branch)
        branch = tree[branch + *++bytes].node;
    return (union branch){.node = branch}.shape;
}

static inline struct shape shape_of(struct shapes *shapes, struct span bytes)
{
    struct shape shape = shape_recall(shapes->tree, bytes.bytes);

    return shape.length && shape.length <= bytes.size ? shape : shape_learn(shapes, bytes);
}

/* How far from its end a direct branch or a RIP-relative operand points. */
static inline int64_t shape_offset(struct shape shape, const uint8_t *bytes)
{
    unsigned unused = 32 - 8 * shape.offset_size;
    uint32_t offset;

    __builtin_memcpy(&offset, bytes + shape.offset_at, sizeof(offset));
    return (int32_t)(offset << unused) >> unused;
}
