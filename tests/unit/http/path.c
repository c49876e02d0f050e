#include "apps/httpd/path.h"
#include "cases.h"
#include "generate.h"

static enum http_status decode(const char *target, struct http_path *path)
{
    char *copy = exact_copy(text_of(target));
    enum http_status status = http_decode_path((struct text){copy, strlen(target)}, path);
    free(copy);
    return status;
}

TEST(targets_become_names)
{
    static const char *const cases[][2] = {
        {"/", "/"},
        {"/a%20b+c%2a%2A", "/a b+c**"},
        {"/caf%C3%A9/caf\xc3\xa9", "/caf\xc3\xa9/caf\xc3\xa9"},
        {"/a?b=%zz/../..", "/a"},
        {"/a%3Fb#c", "/a?b"},
        {"//a///b/./c/.", "/a/b/c/"},
        {"/a/b/../../c/d/..", "/c/"},
        {"/.../..a/.b/c..", "/.../..a/.b/c.."},
        {"/%252e%252e/", "/%2e%2e/"},
        {"HTTP://host:80/a?b", "/a"},
        {"http://host?/a", "/"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct http_path path;
        if (CHECK_EQ(decode(cases[i][0], &path), HTTP_OK))
            CHECK_STR(path.name, cases[i][1]);
    }
}

TEST(broken_and_escaping_targets_are_refused)
{
    static const char *const targets[] = {
        "",
        "*",
        "a",
        "../a",
        "http:/a",
        "ftp://h/a",
        "/%",
        "/%4",
        "/%g0",
        "/a%00",
        "/..",
        "/a/../../b",
        "/%2e%2E/a",
        "/..%2fa",
        "//./../a",
        "http://h/..",
        "http:///a",
        "http://:80/a",
        "http://user@h/a",
        "http://h:port/a",
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        struct http_path path;
        if (decode(targets[i], &path) != HTTP_BAD_REQUEST)
            FAIL("'%s' passed", targets[i]);
    }
}

TEST(the_query_is_kept_without_its_fragment)
{
    struct http_path path;
    REQUIRE(http_decode_path(TEXT("/a?b=%20#c"), &path) == HTTP_OK);
    CHECK(text_equals(path.query, TEXT("?b=%20")));
}

TEST(the_longest_path_has_room_for_its_index)
{
    char target[HTTP_MAX_PATH_BYTES + 2] = {0};
    struct http_path path;

    memset(target, 'a', HTTP_MAX_PATH_BYTES);
    target[0] = target[HTTP_MAX_PATH_BYTES - 1] = '/';
    REQUIRE(decode(target, &path) == HTTP_OK);
    CHECK(http_add_index(&path));
    CHECK_STR(path.name + HTTP_MAX_PATH_BYTES, "index.html");
    CHECK_EQ(path.length, strlen(path.name));
    target[HTTP_MAX_PATH_BYTES] = 'a';
    CHECK_EQ(decode(target, &path), HTTP_TARGET_TOO_LONG);
}

TEST(property_no_name_leaves_the_root)
{
    static const char *const pieces[] = {"/", "/", ".", "..", "%2e", "%2F", "a", "%", "%25", "2e"};
    uint64_t seed = 2;
    unsigned accepted = 0;

    for (int round = 0; round < 100000; round++) {
        char target[64] = "/";
        char closed[sizeof(struct http_path)];
        struct http_path path;

        append_pieces(&seed, target, pieces, COUNT_OF(pieces), 12);
        if (decode(target, &path) != HTTP_OK)
            continue;
        accepted++;
        REQUIRE(path.name[0] == '/' && strlen(path.name) == path.length);
        snprintf(closed, sizeof(closed), "%s/", path.name);
        if (strstr(closed, "/../") || strstr(closed, "/./") || strstr(path.name, "//"))
            FAIL("'%s' became '%s'", target, path.name);
    }
    CHECK(accepted > 30000);
}

TEST(property_decoding_undoes_encoding)
{
    uint64_t seed = 3;

    for (int round = 0; round < 20000; round++) {
        char name[32] = "/x";
        char target[3 * sizeof(name)];
        struct http_path path;

        for (size_t i = 2, end = random_below(&seed, sizeof(name)); i < end; i++) {
            char byte = (char)(1 + random_below(&seed, 255));
            name[i] = byte == '/' ? '%' : byte;
        }
        *http_encode_path(target, text_of(name)) = '\0';
        REQUIRE(!strpbrk(target, " \r\n\\") && decode(target, &path) == HTTP_OK);
        CHECK_STR(path.name, name);
    }
}
