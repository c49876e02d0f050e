#include "apps/httpd/request.h"
#include "cases.h"
#include "generate.h"

#define GET "GET / HTTP/1.1\r\nHost: h\r\n"
#define POST "POST / HTTP/1.1\r\nHost: h\r\n"

static enum http_status parse(const char *input, struct http_request *request)
{
    return http_parse_request(text_of(input), request);
}

TEST(verdicts)
{
    static const struct {
        const char *input;
        enum http_status status;
        bool keep_alive;
    } cases[] = {
        {GET "\r\n", HTTP_OK, true},
        {"HEAD / HTTP/1.1\nhOsT:h\n\n", HTTP_OK, true},
        {"\r\n\nGET  /caf\xc3\xa9  HTTP/1.1 \r\nHost:\r\n\r\n", HTTP_OK, true},
        {"GET / HTTP/1.0\r\n\r\n", HTTP_OK, false},
        {"GET / HTTP/1.0\r\nconnection: Keep-Alive\r\n\r\n", HTTP_OK, true},
        {GET "CONNECTION: TE,\tClose \r\n\r\n", HTTP_OK, false},
        {GET "Connection: closet\r\n\r\n", HTTP_OK, true},
        {GET "Content-Length: 65536\r\nContent-Length: 65536\r\n\r\n", HTTP_OK, true},
        {"", HTTP_INCOMPLETE, false},
        {GET "\r", HTTP_INCOMPLETE, false},
        {POST "Content-Length: 3\r\n\r\n", HTTP_BAD_METHOD, true},
        {POST "Content-Length: 3\r\nExpect: 100-continue\r\n\r\n", HTTP_BAD_METHOD, false},
        {POST "Transfer-Encoding: chunked\r\n\r\n", HTTP_BAD_METHOD, false},
        {"get / HTTP/1.0\r\n\r\n", HTTP_BAD_METHOD, false},
        {GET "Transfer-Encoding: chunked\r\n\r\n", HTTP_LENGTH_REQUIRED, false},
        {GET "Transfer-Encoding: , CHUNKED ,\r\n\r\n", HTTP_LENGTH_REQUIRED, false},
        {GET "Transfer-Encoding: gzip, chunked\r\n\r\n", HTTP_UNKNOWN_CODING, false},
        {POST "Transfer-Encoding: x\r\nTransfer-Encoding: chunked\r\n\r\n", HTTP_UNKNOWN_CODING,
         false},
        {GET "Content-Length: 65537\r\n\r\n", HTTP_BODY_TOO_LARGE, false},
        {GET "Content-Length: 18446744073709551617\r\n\r\n", HTTP_BODY_TOO_LARGE, false},
        {"GET / HTTP/2.0\r\n", HTTP_BAD_VERSION, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct http_request request;
        enum http_status status = parse(cases[i].input, &request);
        if (status != cases[i].status || request.keep_alive != cases[i].keep_alive)
            FAIL("case %zu gave %d, keep-alive %d", i, status, request.keep_alive);
    }
}

TEST(malformed_requests_end_the_connection)
{
    static const char *const inputs[] = {
        "nonsense\r\n",
        "GET /\r\n",
        " GET / HTTP/1.0\r\n",
        "GET /a b HTTP/1.0\r\n",
        "GET /\x01 HTTP/1.0\r\n",
        "GET /?a\rb HTTP/1.0\r\n",
        "GET / HTTP/1.10\r\n",
        "GET / HTTP/1.1\r\n\r\n",
        GET "Host: again\r\n\r\n",
        GET "no colon\r\n",
        GET ": no name\r\n",
        GET "Content-Length : 1\r\n",
        GET "A: b\r\n folded: c\r\n",
        GET "A: b\rContent-Length: 1\r\n",
        GET "Content-Length: -1\r\n",
        GET "Content-Length:\r\n",
        GET "Content-Length: 1\r\nContent-Length: 2\r\n",
        GET "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
        GET "Transfer-Encoding:\r\n\r\n",
        GET "Transfer-Encoding: gzip\r\n\r\n",
        POST "Transfer-Encoding: identity\r\n\r\n",
        GET "Transfer-Encoding: chunked, gzip\r\n\r\n",
        GET "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n",
        "GET / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct http_request request;
        if (parse(inputs[i], &request) != HTTP_BAD_REQUEST || request.keep_alive)
            FAIL("input %zu passed", i);
    }
}

static enum http_status parse_with_host(const char *host)
{
    char input[100];
    struct http_request request;

    snprintf(input, sizeof(input), "GET / HTTP/1.0\r\nHost: %s\r\n\r\n", host);
    return parse(input, &request);
}

TEST(a_host_is_a_name_or_address_and_perhaps_a_port)
{
    static const char *const good[] = {
        "", "a-b_c.example.", "\tLOCALHOST:8080 ", "10.0.2.15:", "[::1]:80", "[v1.x]", "caf%C3%a9",
    };
    static const char *const bad[] = {
        "a b",  "a/b", "a, b",   "user@a",      "a:port", "a:1:2",    "a:-1",
        "[::1", "[]",  "[::1]x", "::1",         "a%4",    "a%zz",     "a?",
        "a#",   "<a>", "a\\b",   "caf\xc3\xa9", "a\x7f",  "http://a",
    };
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        if (parse_with_host(good[i]) != HTTP_OK)
            FAIL("\"%s\" was refused", good[i]);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        if (parse_with_host(bad[i]) != HTTP_BAD_REQUEST)
            FAIL("\"%s\" passed", bad[i]);
    }
}

TEST(a_request_ends_where_its_head_does)
{
    struct http_request request;
    REQUIRE(parse("HEAD /a?b HTTP/1.0\nContent-Length: 2\n\nxyGET", &request) == HTTP_OK);
    CHECK_EQ(request.method, HTTP_HEAD);
    CHECK(text_equals(request.target, TEXT("/a?b")));
    CHECK_EQ(request.head_bytes, 38);
    CHECK_EQ(request.body_bytes, 2);
}

static enum http_status parse_padded(const char *before, size_t total, const char *after)
{
    static char input[2 * HTTP_MAX_HEAD_BYTES];
    struct http_request request;

    memset(input, 'a', total);
    memcpy(input, before, text_of(before).length);
    memcpy(input + total - strlen(after), after, strlen(after) + 1);
    return parse(input, &request);
}

TEST(limits_are_exact)
{
    const char *ending = " HTTP/1.0\r\n\r\n";
    CHECK_EQ(parse_padded("GET /", HTTP_MAX_LINE_BYTES + 4, ending), HTTP_OK);
    CHECK_EQ(parse_padded("GET /", HTTP_MAX_LINE_BYTES + 5, ending), HTTP_TARGET_TOO_LONG);
    CHECK_EQ(parse_padded("GET /", HTTP_MAX_LINE_BYTES + 1, "\r"), HTTP_INCOMPLETE);
    CHECK_EQ(parse_padded("GET /", HTTP_MAX_LINE_BYTES + 1, ""), HTTP_TARGET_TOO_LONG);
    CHECK_EQ(parse_padded(GET "A:", HTTP_MAX_HEAD_BYTES, "\r\n\r\n"), HTTP_OK);
    CHECK_EQ(parse_padded(GET "A:", HTTP_MAX_HEAD_BYTES + 1, "\r\n\r\n"), HTTP_HEAD_TOO_LARGE);
    CHECK_EQ(parse_padded(GET "A:", HTTP_MAX_HEAD_BYTES, ""), HTTP_HEAD_TOO_LARGE);
}

TEST(endless_empty_lines_get_a_verdict)
{
    static char input[HTTP_MAX_HEAD_BYTES + 1];
    struct http_request request;
    memset(input, '\n', HTTP_MAX_HEAD_BYTES);
    CHECK_EQ(parse(input, &request), HTTP_HEAD_TOO_LARGE);
}

static struct text random_request(uint64_t *seed, char *out)
{
    static const char *const starts[] = {GET, POST, "\nHEAD /a%20b?c HTTP/1.0\n"};
    static const char *const fields[] = {
        "Connection: close\r\n", "Connection: keep-alive\n", "Content-Length: 5\r\n",
        "Accept: */*\r\n",       "Expect: 100-continue\n",   "Transfer-Encoding: chunked\r\n",
    };
    stpcpy(out, starts[random_below(seed, COUNT_OF(starts))]);
    append_pieces(seed, out, fields, COUNT_OF(fields), 3);
    stpcpy(out + strlen(out), "\r\nhelloGET");

    struct text text = text_of(out);
    for (size_t damage = random_below(seed, 3); damage > 0; damage--)
        out[random_below(seed, text.length)] = "\r\n :\0\xff"[random_below(seed, 6)];
    return text;
}

TEST(property_the_verdict_does_not_depend_on_how_input_is_cut)
{
    uint64_t seed = 1;
    unsigned accepted = 0;

    for (int round = 0; round < 3000; round++) {
        char buffer[256];
        struct text input = random_request(&seed, buffer);
        struct http_request whole;
        enum http_status verdict = http_parse_request(input, &whole);
        accepted += verdict == HTTP_OK;

        for (size_t length = 0; length <= input.length; length++) {
            struct http_request part;
            char *copy = exact_copy((struct text){input.at, length});
            enum http_status status = http_parse_request((struct text){copy, length}, &part);
            free(copy);
            if (verdict == HTTP_OK)
                REQUIRE((status == HTTP_OK) == (length >= whole.head_bytes));
            if (status == HTTP_INCOMPLETE)
                continue;
            REQUIRE(status == verdict && part.keep_alive == whole.keep_alive);
            REQUIRE(part.head_bytes == whole.head_bytes && part.body_bytes == whole.body_bytes);
            REQUIRE(part.head_bytes <= length && (part.head_bytes > 0 || !part.keep_alive));
        }
    }
    CHECK(accepted > 300);
}
