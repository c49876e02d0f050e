/* A B+-tree with up to 32 children a node. A full node is split on the way down. */
#include <string.h>

#include "dictionary.h"

#define ORDER 32
#define HALF (ORDER / 2)

/* In an inner node, no key in child N is below keys[N], and keys[0] is never looked at. */
struct node {
    unsigned count;
    bool is_leaf;
    uint64_t keys[ORDER];
    union item {
        uint64_t value;
        struct node *child;
    } items[ORDER];
};

struct tree {
    struct node *root;
    struct arena *arena;
};

/* The place after the last key that is not above `key`. */
static unsigned place_after(const struct node *node, uint64_t key)
{
    unsigned low = !node->is_leaf, high = node->count;

    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (node->keys[middle] <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void put(struct node *node, unsigned at, uint64_t key, union item item)
{
    size_t moved = node->count++ - at;

    memmove(node->keys + at + 1, node->keys + at, moved * sizeof(*node->keys));
    memmove(node->items + at + 1, node->items + at, moved * sizeof(*node->items));
    node->keys[at] = key;
    node->items[at] = item;
}

static bool split_child(const struct tree *tree, struct node *parent, unsigned at)
{
    struct node *left = parent->items[at].child;
    struct node *right = arena_take(tree->arena, sizeof(*right));

    if (!right)
        return false;
    right->is_leaf = left->is_leaf;
    right->count = left->count = HALF;
    memcpy(right->keys, left->keys + HALF, HALF * sizeof(*left->keys));
    memcpy(right->items, left->items + HALF, HALF * sizeof(*left->items));
    put(parent, at + 1, right->keys[0], (union item){.child = right});
    return true;
}

static void *create(struct arena *arena)
{
    struct tree *tree = arena_take(arena, sizeof(*tree));
    struct node *root = arena_take(arena, sizeof(*root));

    if (!tree || !root)
        return NULL;
    root->is_leaf = true;
    *tree = (struct tree){root, arena};
    return tree;
}

static bool insert(void *structure, uint64_t key, uint64_t value)
{
    struct tree *tree = structure;
    struct node *node = tree->root;

    if (node->count == ORDER) {
        if (!(node = arena_take(tree->arena, sizeof(*node))))
            return false;
        put(node, 0, 0, (union item){.child = tree->root});
        tree->root = node;
    }
    while (!node->is_leaf) {
        unsigned at = place_after(node, key) - 1;
        if (node->items[at].child->count == ORDER) {
            if (!split_child(tree, node, at))
                return false;
            at += key >= node->keys[at + 1];
        }
        node = node->items[at].child;
    }
    put(node, place_after(node, key), key, (union item){.value = value});
    return true;
}

static uint64_t find(const void *structure, uint64_t key)
{
    const struct node *node = ((const struct tree *)structure)->root;

    while (!node->is_leaf)
        node = node->items[place_after(node, key) - 1].child;
    unsigned after = place_after(node, key);
    return after && node->keys[after - 1] == key ? node->items[after - 1].value : 0;
}

const struct dictionary btree = {create, insert, find};
