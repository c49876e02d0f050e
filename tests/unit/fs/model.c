#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ACROSS(block) (((uint64_t)(block)-3) * DISK_BLOCK)

const uint64_t zone_starts[ZONES] = {
    0,
    ACROSS(DISK_DIRECT),
    ACROSS(DISK_DIRECT + DISK_POINTERS),
    ACROSS(DISK_DIRECT + DISK_POINTERS + DISK_POINTERS * DISK_POINTERS),
};

static struct contents *all_contents;
static const struct contents zeros;

const char *name_text(unsigned name)
{
    static char longest[DISK_NAME_MAX + 1];
    const char *names[NAMES] = {"a", "ab", "...", "gr\xc3\xbc\xc3\x9f dich", longest};

    memset(longest, 'x', DISK_NAME_MAX);
    return names[name];
}

static const struct contents *contents_of(const struct model_node *node)
{
    return node->contents ? node->contents : &zeros;
}

struct contents *model_rewrite(struct model_node *node)
{
    struct contents *copy = memcpy(malloc(sizeof(*copy)), contents_of(node), sizeof(*copy));

    copy->next = all_contents;
    node->contents = all_contents = copy;
    return copy;
}

void model_forget_contents(void)
{
    while (all_contents) {
        struct contents *next = all_contents->next;
        free(all_contents);
        all_contents = next;
    }
}

struct comparison {
    struct volume *volume;
    const struct model *model;
    const struct model *oldest;
    const struct model *newest;
    bool with_bytes;
    char path[PATH_BYTES];
};

static bool zone_matches(const struct comparison *with, unsigned node, uint32_t inode, int zone)
{
    const struct model_node *file = &with->model->nodes[node];
    unsigned char bytes[ZONE_BYTES];
    uint64_t left = file->size > zone_starts[zone] ? file->size - zone_starts[zone] : 0;
    long size = volume_read(with->volume, inode, bytes, ZONE_BYTES, zone_starts[zone]);

    if (size != (long)(left < ZONE_BYTES ? left : ZONE_BYTES))
        return false;
    if (memcmp(bytes, contents_of(file)->zones[zone], size) == 0)
        return true;
    for (long at = 0; at < size; at++) {
        const struct model *model = with->oldest;
        while (model->nodes[node].identity != file->identity ||
               contents_of(&model->nodes[node])->zones[zone][at] != bytes[at]) {
            if (model++ == with->newest)
                return false;
        }
    }
    return true;
}

static bool count_entry(void *count, const struct volume_entry *entry)
{
    (void)entry;
    ++*(unsigned *)count;
    return true;
}

static bool node_matches(struct comparison *with, unsigned node, size_t length)
{
    const struct model_node *expected = &with->model->nodes[node];
    struct disk_inode status;
    long inode = volume_lookup(with->volume, DISK_ROOT, with->path, &status);
    unsigned listed = 0;

    if (inode < 0 || status.links != expected->links ||
        (status.mode & DISK_TYPE_MASK) != (expected->is_directory ? DISK_DIRECTORY : DISK_FILE))
        return false;
    if (!expected->is_directory) {
        for (int zone = 0; with->with_bytes && zone < ZONES; zone++) {
            if (!zone_matches(with, node, inode, zone))
                return false;
        }
        return status.size == expected->size;
    }
    volume_list(with->volume, inode, 0, count_entry, &listed);
    for (unsigned name = 0; name < NAMES; name++) {
        if (!expected->children[name])
            continue;
        int added = snprintf(with->path + length, PATH_BYTES - length, "/%s", name_text(name));
        if (!node_matches(with, expected->children[name], length + added))
            return false;
        listed--;
    }
    return listed == 2; /* the dots */
}

bool model_matches(struct volume *volume, const struct model *model, const struct model *oldest,
                   const struct model *newest)
{
    struct comparison shape = {volume, model, oldest, newest, false, ""};
    struct comparison bytes = {volume, model, oldest, newest, true, ""};

    return node_matches(&shape, ROOT, 0) && node_matches(&bytes, ROOT, 0);
}
