#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <cases.h>

#include "libc/files/tree.h"
#include "random.h"

struct archive {
    char bytes[200000];
    size_t size;
};

static struct archive first, second;
static struct tree tree;

static void append(struct archive *archive, const char *text, size_t size)
{
    memcpy(archive->bytes + archive->size, text, size);
    archive->size = (archive->size + size + 3) & ~(size_t)3;
}

/* A directory if `text` is NULL. */
static void add(struct archive *archive, const char *name, const char *text)
{
    char header[512];
    size_t size = text ? strlen(text) : 0;
    int length = snprintf(header, sizeof(header), "070701%08x%08x%024x%08X%08zx%032x%08zX%08x%s", 1,
                          text ? S_IFREG | 0644 : S_IFDIR | 0755, 0, 0xabc, size, 0,
                          strlen(name) + 1, 0, name);

    append(archive, header, length + 1);
    append(archive, text ? text : "", size);
}

static void reset(void)
{
    tree_clear(&tree);
    memset(&first, 0, sizeof(first));
    memset(&second, 0, sizeof(second));
}

static int load(struct archive *archive)
{
    add(archive, "TRAILER!!!", "");
    return tree_add_archive(&tree, archive->bytes, archive->size);
}

static bool reads(const char *path, const char *text)
{
    int at = tree_find(&tree, path);

    return at >= 0 && tree.nodes[at].size == strlen(text) &&
           memcmp(tree.nodes[at].bytes, text, strlen(text)) == 0;
}

TEST(finds_files_however_the_archive_spells_them)
{
    reset();
    add(&first, ".", NULL);
    add(&first, "./a/b", "one");
    add(&first, "/c", "");
    add(&first, "d//e/f", "three");
    REQUIRE(load(&first) == 0);
    CHECK(reads("/a/b", "one") && reads("/c", "") && reads("/d/e/f", "three"));
    CHECK_EQ(tree.nodes[tree_find(&tree, "/c")].mtime, 0xabc);
    CHECK(S_ISDIR(tree.nodes[tree_find(&tree, "/d/e/")].mode));
    CHECK_EQ(tree_find(&tree, "/"), TREE_ROOT);
    CHECK_EQ(tree_find(&tree, "/b"), -ENOENT);
    CHECK_EQ(tree_find(&tree, "/c/"), -ENOTDIR);
    CHECK_EQ(tree_find(&tree, "/c/x"), -ENOTDIR);
}

TEST(a_later_archive_overrides)
{
    reset();
    add(&first, "dir/kept", "kept");
    add(&first, "dir/changed", "old");
    add(&first, "was_file", "file");
    add(&first, "was_dir/inner", "inner");
    add(&first, "twice/inner", "inner");
    add(&second, "dir", NULL);
    add(&second, "dir/changed", "newer");
    add(&second, "was_file/inner", "below");
    add(&second, "was_dir", "flat");
    add(&second, "twice", "flat");
    add(&second, "twice", NULL);
    REQUIRE(load(&first) == 0 && load(&second) == 0);
    CHECK(reads("/dir/kept", "kept") && reads("/dir/changed", "newer"));
    CHECK(reads("/was_file/inner", "below") && reads("/was_dir", "flat"));
    CHECK_EQ(tree_find(&tree, "/was_dir/inner"), -ENOTDIR);
    CHECK_EQ(tree_find(&tree, "/twice/inner"), -ENOENT);
}

TEST(many_files_keep_apart)
{
    char path[32];

    reset();
    for (int i = 0; i < 1200; i++) {
        snprintf(path, sizeof(path), "/%d/%d", i % 30, i / 30);
        add(&first, path, path);
    }
    REQUIRE(load(&first) == 0);
    for (int i = 0; i < 1200; i++) {
        snprintf(path, sizeof(path), "/%d/%d", i % 30, i / 30);
        CHECK(reads(path, path));
    }
}

TEST(bad_names_are_refused)
{
    char too_long[TREE_NAME_MAX + 2] = {0};
    const char *names[] = {"a/../b", ".", memset(too_long, 'n', TREE_NAME_MAX + 1)};

    for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
        reset();
        add(&first, names[i], "text");
        CHECK_EQ(load(&first), -EIO);
    }
}

/* From a copy of exactly `size` bytes, so that the sanitizer sees any overrun. */
static int load_copy(size_t size, int damage)
{
    char *copy = memcpy(malloc(size), first.bytes, size);

    while (damage--)
        copy[random_below(size)] = "0f7/.\0"[random_below(6)];
    tree_clear(&tree);

    int result = tree_add_archive(&tree, copy, size);
    for (uint32_t i = 0; i < tree.count; i++) {
        const char *bytes = tree.nodes[i].bytes;
        CHECK(!bytes || (bytes >= copy && bytes + tree.nodes[i].size <= copy + size));
    }
    free(copy);
    return result;
}

TEST(damage_is_an_error_and_never_an_overrun)
{
    reset();
    add(&first, "etc", NULL);
    add(&first, "etc/motd", "hello, world");
    REQUIRE(load(&first) == 0);
    for (size_t size = 1; size < first.size; size++)
        CHECK_EQ(load_copy(size, 0), -EIO);
    for (int round = 0; round < 20000; round++) {
        int result = load_copy(first.size, 1 + round % 4);
        CHECK(result == 0 || result == -EIO);
    }
    tree_clear(&tree);
}
