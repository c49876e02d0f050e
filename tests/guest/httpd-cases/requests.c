/* What single requests get. */
#include <unistd.h>

#include "cases.h"
#include "peer.h"

static bool has_field(const struct reply *reply, const char *field)
{
    char line[256];
    snprintf(line, sizeof(line), "\r\n%s\r\n", field);
    return strstr(reply->head, line) != NULL;
}

static bool has_type(const char *request, const char *field)
{
    struct reply reply = peer_ask(request);
    return reply.status == 200 && has_field(&reply, field);
}

TEST(get_gives_the_file)
{
    struct reply reply = peer_ask(GET("/a.txt"));
    CHECK_EQ(reply.status, 200);
    CHECK_STR(reply.body, "alpha");
    CHECK(strstr(reply.head, "\r\nDate: ") && strstr(reply.head, " GMT\r\n"));
    CHECK_EQ(peer_ask(GET("/1k.html")).length, 1024);
}

TEST(head_has_no_body_even_for_an_error)
{
    int fd = peer_connect(PORT);
    peer_send(fd, "HEAD /big.bin HTTP/1.1\r\nHost: h\r\n\r\n"
                  "HEAD /missing HTTP/1.1\r\nHost: h\r\n\r\n" GET("/a.txt"));
    CHECK_EQ(peer_read_head(fd).length, BIG_BYTES);
    CHECK_EQ(peer_read_head(fd).status, 404);
    CHECK_STR(peer_read(fd).body, "alpha");
    close(fd);
}

TEST(content_types)
{
    CHECK(has_type(GET("/"), "Content-Type: text/html; charset=utf-8"));
    CHECK(has_type(GET("/style.css"), "Content-Type: text/css; charset=utf-8"));
    CHECK(has_type(GET("/PHOTO.JPG"), "Content-Type: image/jpeg"));
    CHECK(has_type(GET("/empty"), "Content-Type: application/octet-stream"));
}

TEST(requests_as_people_send_them)
{
    CHECK_STR(peer_ask("GET /a.txt HTTP/1.0\n\n").body, "alpha");
    CHECK_STR(peer_ask("\r\nGET /a.txt?v=1&w=%zz HTTP/1.1\nHOST:h\n\n").body, "alpha");
    CHECK_STR(peer_ask(GET("http://h/a.txt")).body, "alpha");
    CHECK_STR(peer_ask(GET("/caf%C3%A9%20noir.txt")).body, "coffee");
    CHECK_STR(peer_ask(GET("/caf\xc3\xa9%20noir.txt")).body, "coffee");
}

TEST(directories)
{
    struct reply reply = peer_ask(GET("//dir?x=1"));
    CHECK_EQ(reply.status, 301);
    CHECK(has_field(&reply, "Location: /dir/?x=1"));
    CHECK_STR(peer_ask(GET("/dir/")).body, "inside");
    CHECK_EQ(peer_ask(GET("/bare/")).status, 404);
    CHECK_EQ(peer_ask(GET("/a.txt/")).status, 404);
}

TEST(nothing_outside_the_root_is_served)
{
    CHECK_EQ(peer_ask(GET("/../etc/system.conf")).status, 400);
    CHECK_EQ(peer_ask(GET("/dir/%2e%2e%2f%2e%2e/etc/system.conf")).status, 400);
    CHECK_EQ(peer_ask(GET("//etc/system.conf")).status, 404);
    CHECK_EQ(peer_ask(GET("/a.txt%00.html")).status, 400);
    CHECK_STR(peer_ask(GET("/dir/../a.txt")).body, "alpha");
}

TEST(other_methods_are_refused_and_their_bodies_skipped)
{
    int fd = peer_connect(PORT);
    peer_send(fd, "POST /a.txt HTTP/1.1\r\nHost: h\r\nContent-Length: 18\r\n\r\nGET / HT");
    struct reply reply = peer_read(fd);
    CHECK_EQ(reply.status, 405);
    CHECK(has_field(&reply, "Allow: GET, HEAD"));
    peer_send(fd, "TP/1.0\r\n\r\n" GET("/b.txt"));
    CHECK_STR(peer_read(fd).body, "beta");
    close(fd);
}

#define GET_IF(target, field) "GET " target " HTTP/1.1\r\nHost: h\r\n" field "\r\n\r\n"

TEST(conditions_apply_only_to_a_file_that_would_be_served)
{
    int fd = peer_connect(PORT);

    peer_send(fd, GET_IF("/a.txt", "If-Match: \"x\"") GET_IF("/missing", "If-Match: \"x\"")
                      GET_IF("/a.txt", "If-None-Match: *") GET_IF("/b.txt", "If-Match: *"));
    CHECK_EQ(peer_read(fd).status, 412);
    CHECK_EQ(peer_read(fd).status, 404);
    struct reply reply = peer_read(fd);
    CHECK(reply.status == 304 && strstr(reply.head, "\r\nDate: "));
    CHECK_STR(peer_read(fd).body, "beta");
    close(fd);
}

/* The refusal must arrive although the server leaves most of the request unread. */
static void check_refusal(const char *start, size_t padding, int status)
{
    static char filler[40001];
    memset(filler, 'a', padding);
    filler[padding] = '\0';

    int fd = peer_connect(PORT);
    peer_send(fd, start);
    peer_send(fd, filler);
    struct reply reply = peer_read(fd);
    CHECK_EQ(reply.status, status);
    CHECK(has_field(&reply, "Connection: close") && peer_sees_end(fd));
    close(fd);
}

TEST(refusals_end_the_connection_cleanly)
{
    check_refusal("nonsense\r\n", 0, 400);
    check_refusal("GET / HTTP/3.0\r\n", 0, 505);
    check_refusal("GET / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n", 100, 411);
    check_refusal("GET / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: gzip\r\n\r\n", 100, 400);
    check_refusal("GET / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: x, chunked\r\n\r\n", 100, 501);
    check_refusal("GET / HTTP/1.1\r\nHost: a b\r\n\r\n", 0, 400);
    check_refusal("PUT / HTTP/1.1\r\nHost: h\r\nContent-Length: 65537\r\n\r\n", 40000, 413);
    check_refusal("GET /", 40000, 414);
    check_refusal("GET / HTTP/1.1\r\nCookie: ", 40000, 431);
}
