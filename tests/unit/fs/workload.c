#include "workload.h"

#include <errno.h>

#include <cases.h>

#define DEPTH 3
#define NEARLY_FULL 4 /* blocks: one for the bytes, and the indirect ones above it */

/* A random path, and what the model makes of it. */
struct path {
    char text[DEPTH * (DISK_NAME_MAX + 1) + 1];
    int error;
    unsigned above[DEPTH]; /* its directories */
    uint8_t *slot;
};

static struct path random_path(struct workload *work)
{
    struct model_node *nodes = work->model.nodes;
    struct path path = {0};
    size_t length = 0;

    for (unsigned depth = 0, at = ROOT; depth < DEPTH; depth++) {
        unsigned name = random_below(NAMES);

        length += snprintf(path.text + length, sizeof(path.text) - length, "/%s", name_text(name));
        if (!nodes[at].is_directory) {
            path.error = at ? -ENOTDIR : -ENOENT;
            break;
        }
        path.above[depth] = at;
        path.slot = &nodes[at].children[name];
        at = *path.slot;
        if (random_below(20) >= (nodes[at].is_directory ? 15 : 1))
            break;
    }
    return path;
}

static int must_exist(const struct path *path)
{
    return path->error ? path->error : *path->slot ? 0 : -ENOENT;
}

/* Whether the operation took place. One that was expected to may find the disk full. */
static bool succeeded(struct workload *work, long result, int expected)
{
    if (result == -ENOSPC && !expected) {
        CHECK(volume_usage(work->volume).free_blocks < NEARLY_FULL);
        work->times_full++;
        return false;
    }
    return CHECK_EQ(result < 0 ? result : 0, expected) && !expected;
}

/* 0 if the model has no room for another. */
static unsigned free_node(const struct workload *work)
{
    for (unsigned node = ROOT; node < NODES / 2; node++) {
        if (!work->model.nodes[node].identity)
            return node;
    }
    return 0;
}

static void create(struct workload *work, uint8_t *slot, bool is_directory)
{
    *slot = free_node(work);
    work->model.nodes[*slot] = (struct model_node){
        .identity = ++work->last_identity, .is_directory = is_directory, .links = 1};
}

static void collect(struct model_node *node)
{
    if (!node->links && !node->opens)
        *node = (struct model_node){0};
}

static void set_size(struct model_node *file, uint64_t size)
{
    struct contents *contents = model_rewrite(file);

    file->size = size;
    for (int zone = 0; zone < ZONES; zone++) {
        uint64_t kept = size > zone_starts[zone] ? size - zone_starts[zone] : 0;
        if (kept < ZONE_BYTES)
            memset(contents->zones[zone] + kept, 0, ZONE_BYTES - kept);
    }
}

static void reopen(struct workload *work, unsigned which)
{
    struct model_node *nodes = work->model.nodes;
    struct path path = random_path(work);
    unsigned flags = VOLUME_WRITE | (random_below(8) && free_node(work) ? VOLUME_CREATE : 0) |
                     (random_below(8) ? 0 : VOLUME_TRUNCATE);
    int expected = flags & VOLUME_CREATE ? path.error : must_exist(&path);

    if (!expected && nodes[*path.slot].is_directory)
        expected = -EISDIR;

    long inode = volume_open(work->volume, DISK_ROOT, path.text, flags, 0644);
    if (!succeeded(work, inode, expected))
        return;
    if (!*path.slot)
        create(work, path.slot, false);
    if (flags & VOLUME_TRUNCATE)
        set_size(&nodes[*path.slot], 0);
    nodes[*path.slot].opens++;
    if (work->open[which].node) {
        CHECK_EQ(volume_close(work->volume, work->open[which].inode), 0);
        nodes[work->open[which].node].opens--;
        collect(&nodes[work->open[which].node]);
    }
    work->open[which].node = *path.slot;
    work->open[which].inode = (uint32_t)inode;
}

static void use_file(struct workload *work, struct model_node *file, uint32_t inode)
{
    unsigned char bytes[ZONE_BYTES];
    unsigned zone = random_below(ZONES);
    size_t within = random_below(3) ? random_below(ZONE_BYTES) : random_below(6) * DISK_BLOCK;
    size_t size = random_below(4) ? 1 + random_below(ZONE_BYTES - within) : ZONE_BYTES - within;
    uint64_t at = zone_starts[zone] + within;
    unsigned choice = random_below(10);

    if (choice == 0) {
        CHECK_EQ(volume_truncate(work->volume, inode, at), 0);
        set_size(file, at);
    } else if (choice == 1) {
        size_t left = file->size > at ? file->size - at : 0;
        long got = volume_read(work->volume, inode, bytes, size, at);
        if (CHECK_EQ(got, size < left ? size : left) && got)
            CHECK(memcmp(bytes, file->contents->zones[zone] + within, got) == 0);
    } else {
        for (size_t i = 0, first = random_below(256); i < size; i++)
            bytes[i] = first + i * 7 + i / 256;

        long done = volume_write(work->volume, inode, bytes, size, &at);
        if (!succeeded(work, done, 0))
            return;
        CHECK((size_t)done == size || volume_usage(work->volume).free_blocks < NEARLY_FULL);
        memcpy(model_rewrite(file)->zones[zone] + within, bytes, done);
        CHECK_EQ(at, zone_starts[zone] + within + done);
        file->size = at > file->size ? at : file->size;
    }
}

static void make_directory(struct workload *work)
{
    struct path path = random_path(work);
    int expected = path.error ? path.error : *path.slot ? -EEXIST : 0;

    if (free_node(work) &&
        succeeded(work, volume_make_directory(work->volume, DISK_ROOT, path.text, 0755), expected))
        create(work, path.slot, true);
}

static int removal_error(const struct model_node *node, bool directory)
{
    static const uint8_t none[NAMES];

    if (node->is_directory != directory)
        return directory ? -ENOTDIR : -EISDIR;
    return memcmp(node->children, none, NAMES) != 0 ? -ENOTEMPTY : 0;
}

static void unlink_slot(struct workload *work, uint8_t *slot)
{
    struct model_node *node = &work->model.nodes[*slot];

    *slot = 0;
    node->links--;
    collect(node);
}

static void remove_name(struct workload *work)
{
    struct path path = random_path(work);
    bool directory = !random_below(3);
    int expected = must_exist(&path);

    if (!expected)
        expected = removal_error(&work->model.nodes[*path.slot], directory);
    if (succeeded(work, volume_remove(work->volume, DISK_ROOT, path.text, directory), expected))
        unlink_slot(work, path.slot);
}

static int rename_error(const struct model_node *nodes, unsigned node, const struct path *to)
{
    for (int depth = 0; depth < DEPTH; depth++) {
        if (to->above[depth] == node)
            return -EINVAL;
    }
    if (!*to->slot || *to->slot == node)
        return 0;
    return removal_error(&nodes[*to->slot], nodes[node].is_directory);
}

static void rename_or_link(struct workload *work, bool is_link)
{
    struct model_node *nodes = work->model.nodes;
    struct path from = random_path(work);
    struct path to = random_path(work);
    int expected = must_exist(&from) ? must_exist(&from) : to.error;
    unsigned node = expected ? 0 : *from.slot;

    if (!expected && is_link)
        expected = *to.slot ? -EEXIST : nodes[node].is_directory ? -EPERM : 0;
    else if (!expected)
        expected = rename_error(nodes, node, &to);

    int result = (is_link ? volume_link : volume_rename)(work->volume, DISK_ROOT, from.text,
                                                         DISK_ROOT, to.text);
    if (!succeeded(work, result, expected) || *to.slot == node)
        return;
    if (*to.slot)
        unlink_slot(work, to.slot);
    *to.slot = node;
    nodes[node].links++;
    if (!is_link)
        unlink_slot(work, from.slot);
}

void workload_start(struct workload *work, struct volume *volume)
{
    uint8_t root;

    *work = (struct workload){.volume = volume};
    create(work, &root, true);
}

bool workload_step(struct workload *work)
{
    unsigned which = random_below(OPEN_FILES);
    unsigned choice = random_below(100);

    if (choice < 8)
        return CHECK_EQ(volume_sync(work->volume), 0);
    if (choice < 9)
        CHECK_EQ(volume_set_page_cache(work->volume, random_below(3)), 0);
    else if (choice < 15)
        make_directory(work);
    else if (choice < 23)
        remove_name(work);
    else if (choice < 35)
        rename_or_link(work, choice < 26);
    else if (choice < 52 || !work->open[which].node)
        reopen(work, which);
    else
        use_file(work, &work->model.nodes[work->open[which].node], work->open[which].inode);
    return false;
}
