#include "tree.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DIRECTORY_MODE (S_IFDIR | 0755)
#define FIRST_CAPACITY 64

struct component {
    const char *name;
    size_t length;
    uint32_t bucket;
};

/* The component at the start of `path`, as a child of `parent`. */
static inline struct component component_at(const char *path, uint32_t parent)
{
    uint32_t hash = parent;
    size_t length = 0;

    for (; path[length] && path[length] != '/'; length++)
        hash = hash * 33 + (unsigned char)path[length];
    return (struct component){path, length, hash % TREE_BUCKETS};
}

static inline uint32_t find_child(const struct tree *tree, uint32_t parent, struct component child)
{
    uint32_t at = tree->buckets[child.bucket];

    for (; at != TREE_NONE; at = tree->nodes[at].next_in_bucket) {
        const struct tree_node *node = &tree->nodes[at];
        if (node->parent == parent && node->name_length == child.length &&
            memcmp(node->name, child.name, child.length) == 0)
            break;
    }
    return at;
}

static bool add_node(struct tree *tree, struct tree_node node)
{
    if (tree->count == tree->capacity) {
        uint32_t capacity = tree->capacity ? 2 * tree->capacity : FIRST_CAPACITY;
        struct tree_node *nodes = realloc(tree->nodes, capacity * sizeof(*nodes));
        if (!nodes)
            return false;
        tree->nodes = nodes;
        tree->capacity = capacity;
    }
    tree->nodes[tree->count++] = node;
    return true;
}

static uint32_t add_child(struct tree *tree, uint32_t parent, struct component child)
{
    uint32_t added = tree->count;
    struct tree_node node = {
        .name = child.name,
        .name_length = (uint32_t)child.length,
        .mode = DIRECTORY_MODE,
        .parent = parent,
        .next_in_bucket = tree->buckets[child.bucket],
    };

    if (!add_node(tree, node))
        return TREE_NONE;
    tree->buckets[child.bucket] = added;

    struct tree_node *directory = &tree->nodes[parent];
    if (directory->last_child == TREE_NONE)
        directory->first_child = added;
    else
        tree->nodes[directory->last_child].next_sibling = added;
    directory->last_child = added;
    return added;
}

static void set_contents(struct tree *tree, uint32_t at, const struct cpio_entry *entry)
{
    struct tree_node *node = &tree->nodes[at];

    node->mode = entry->mode;
    node->mtime = entry->mtime;
    node->bytes = entry->bytes;
    node->size = entry->size;
    if (S_ISDIR(entry->mode))
        return;
    /* What replaces a directory takes its contents with it. No name is empty, so none matches. */
    for (at = node->first_child; at != TREE_NONE; at = tree->nodes[at].next_sibling)
        tree->nodes[at].name_length = 0;
    node->first_child = node->last_child = TREE_NONE;
}

int tree_add(struct tree *tree, const struct cpio_entry *entry)
{
    uint32_t at = TREE_ROOT;

    if (!tree->count && !add_node(tree, (struct tree_node){.mode = DIRECTORY_MODE}))
        return -ENOMEM;
    for (const char *path = entry->name; *path;) {
        struct component child = component_at(path, at);
        path += child.length + (path[child.length] == '/');
        if (!child.length || (child.length == 1 && child.name[0] == '.'))
            continue;
        if (child.length > TREE_NAME_MAX || (child.length == 2 && !memcmp(child.name, "..", 2)))
            return -EIO;
        if (!S_ISDIR(tree->nodes[at].mode))
            set_contents(tree, at, &(struct cpio_entry){.mode = DIRECTORY_MODE});

        uint32_t found = find_child(tree, at, child);
        at = found != TREE_NONE ? found : add_child(tree, at, child);
        if (at == TREE_NONE)
            return -ENOMEM;
    }
    if (at == TREE_ROOT && !S_ISDIR(entry->mode))
        return -EIO;
    set_contents(tree, at, entry);
    return 0;
}

int tree_add_archive(struct tree *tree, const void *archive, size_t size)
{
    for (size_t offset = 0;;) {
        struct cpio_entry entry;
        int result = cpio_next(archive, size, &offset, &entry);
        if (result <= 0)
            return result;
        result = tree_add(tree, &entry);
        if (result < 0)
            return result;
    }
}

void tree_clear(struct tree *tree)
{
    free(tree->nodes);
    memset(tree, 0, sizeof(*tree));
}

int tree_find(const struct tree *tree, const char *path)
{
    uint32_t at = TREE_ROOT;

    while (*path++) {
        if (!S_ISDIR(tree->nodes[at].mode))
            return -ENOTDIR;
        if (!*path)
            break;

        struct component child = component_at(path, at);
        at = find_child(tree, at, child);
        if (at == TREE_NONE)
            return -ENOENT;
        path += child.length;
    }
    return (int)at;
}
