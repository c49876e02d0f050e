#include <errno.h>
#include <stdlib.h>

#include <cases.h>

#include "libc/files/path.h"
#include "random.h"

/* Resolves a path as libc would if every directory in it existed. Gives the length. */
static int path_normalize(char result[PATH_BYTES], const char *directory, const char *path)
{
    snprintf(result, PATH_BYTES, "%s", *path == '/' ? "/" : directory);
    if (!path_end_in_slash(result))
        return -ENAMETOOLONG;
    for (;;) {
        size_t length = strlen(result);
        int stop = path_append(result, &length, &path);

        if (stop != PATH_DOT_DOT)
            return stop < 0 ? stop : (int)length;
        path_strip(result);
    }
}

TEST(appending_stops_at_two_dots_and_tells_of_a_last_dot)
{
    char text[PATH_BYTES] = "/";
    const char *path = "a/./b/..//c/.//";
    size_t length = 1;

    CHECK_EQ(path_append(text, &length, &path), PATH_DOT_DOT);
    CHECK_STR(text, "/a/b/");
    REQUIRE(strcmp(path, "c/.//") == 0);
    CHECK_EQ(path_append(text, &length, &path), PATH_DOT);
    CHECK_STR(text, "/a/b/c/");
    path = "./d.";
    CHECK_EQ(path_append(text, &length, &path), PATH_END);
    CHECK_STR(text, "/a/b/c/d.");
}

TEST(paths_are_normalized)
{
    static const char *const cases[][3] = {
        {"/", "/", "/"},
        {"/", "//a///b", "/a/b"},
        {"/x", "/a/./b/", "/a/b/"},
        {"/x", "a", "/x/a"},
        {"/x/y", "..", "/x/"},
        {"/x", ".", "/x/"},
        {"/x", "../../../etc", "/etc"},
        {"/", "/a/b/../../..", "/"},
        {"/", "/a/.../..b/.c", "/a/.../..b/.c"},
        {"/", "a/b/../c", "/a/c"},
    };
    char result[PATH_BYTES];

    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
        CHECK_EQ(path_normalize(result, cases[i][0], cases[i][1]), strlen(cases[i][2]));
        CHECK_STR(result, cases[i][2]);
    }
}

/* "/aaaaaaaaa/aaaaaaaaa/a...", which ends in a letter. */
static void make_long_path(char *path, size_t length)
{
    for (size_t i = 0; i < length; i++)
        path[i] = i % 10 || i == length - 1 ? 'a' : '/';
    path[length] = '\0';
}

TEST(limits_are_exact)
{
    char path[PATH_BYTES + 1] = {0};
    char result[PATH_BYTES];

    memset(path, 'a', PATH_NAME_MAX);
    CHECK_EQ(path_normalize(result, "/", path), PATH_NAME_MAX + 1);
    path[PATH_NAME_MAX] = 'a';
    CHECK_EQ(path_normalize(result, "/", path), -ENAMETOOLONG);
    make_long_path(path, PATH_BYTES);
    CHECK_EQ(path_normalize(result, "/", path), -ENAMETOOLONG);
    make_long_path(path, PATH_BYTES - 1);
    CHECK_EQ(path_normalize(result, "/", path), PATH_BYTES - 1);
    CHECK_EQ(path_normalize(result, path, "b"), -ENAMETOOLONG);
    CHECK_EQ(path_normalize(result, path, "."), -ENAMETOOLONG);
}

TEST(random_paths_come_out_clean_and_stable)
{
    char path[40], once[PATH_BYTES], twice[PATH_BYTES];

    for (int round = 0; round < 50000; round++) {
        size_t length = 1 + random_below(sizeof(path) - 1);
        for (size_t i = 0; i < length; i++)
            path[i] = "//..a"[random_below(5)];
        path[length] = '\0';
        REQUIRE(path_normalize(once, "/w/x", path) > 0 && path_normalize(twice, "/y", once) > 0);
        CHECK_STR(twice, once);
        CHECK(!strstr(once, "//") && !strstr(once, "/./") && !strstr(once, "/../"));
    }
}
