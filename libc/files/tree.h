/*
 * An index of cpio archives as one tree of files. It points into the archives, which must stay. A
 * lookup costs one hash probe for each component. It knows no system call and takes no lock.
 */
#pragma once

#include "cpio.h"

#define TREE_ROOT 0
#define TREE_NONE 0 /* as a link, since the root is nobody's child */
#define TREE_BUCKETS 1024
#define TREE_NAME_MAX 255

struct tree_node {
    const char *name; /* does not end in NUL */
    const void *bytes;
    uint32_t name_length;
    uint32_t size;
    uint32_t mode;
    uint32_t mtime;
    uint32_t parent;
    uint32_t first_child; /* children are in the order in which they were added */
    uint32_t last_child;
    uint32_t next_sibling;
    uint32_t next_in_bucket;
};

/* All zero is an empty tree. The same additions always give the same node numbers. */
struct tree {
    struct tree_node *nodes;
    uint32_t count;
    uint32_t capacity;
    uint32_t buckets[TREE_BUCKETS];
};

/*
 * Adds an entry, with any directories missing above it, in place of what has its name. Gives 0,
 * -ENOMEM, or -EIO for a name that holds ".." or too long a component.
 */
int tree_add(struct tree *tree, const struct cpio_entry *entry);
int tree_add_archive(struct tree *tree, const void *archive, size_t size);

void tree_clear(struct tree *tree);

/* Gives the node of an absolute path from path_append, -ENOENT or -ENOTDIR. The tree is not empty.
 */
int tree_find(const struct tree *tree, const char *path);
