/* httpload's check of a reply. */
#include "apps/httpload/expected.h"
#include "cases.h"
#include "generate.h"

#define OK "HTTP/1.1 200 OK\r\n"

/* Feeds `reply` in pieces of `step` bytes, as a connection would. Earlier ones are remembered. */
static enum reply_verdict check(const char *reply, size_t step)
{
    static char file[] = "hello";
    static struct expected expected = {.bytes = file, .size = sizeof(file) - 1};
    struct reply_progress progress = {0};
    struct text input = {reply, 0};
    enum reply_verdict verdict = REPLY_UNFINISHED;

    for (size_t left = strlen(reply); left > 0 && verdict == REPLY_UNFINISHED;) {
        size_t more = left < step ? left : step;
        input.length += more;
        left -= more;
        verdict = expected_check(&expected, &progress, &input);
    }
    return verdict;
}

TEST(only_the_files_bytes_are_right)
{
    static const struct {
        const char *reply;
        enum reply_verdict verdict;
    } cases[] = {
        {OK "A: b\r\nCONTENT-LENGTH:5\r\n\r\nhello", REPLY_RIGHT},
        {OK "Content-Length: 5\r\n\r\nhell", REPLY_UNFINISHED},
        {OK "Content-Length: 5\r\n\r\nhellO", REPLY_WRONG_BYTES},
        {OK "Content-Length: 4\r\n\r\nhello", REPLY_WRONG_LENGTH},
        {OK "\r\nhello", REPLY_WRONG_LENGTH},
        {OK "Content-Length: five\r\n\r\nhello", REPLY_MALFORMED},
        {"HTTP/1.1 404 Not Found\r\nContent-Length: 5\r\n\r\nhello", REPLY_WRONG_STATUS},
        {"hello\r\n", REPLY_MALFORMED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t step = 1; step <= strlen(cases[i].reply); step++)
            if (check(cases[i].reply, step) != cases[i].verdict)
                FAIL("case %zu, in pieces of %zu", i, step);
    CHECK_EQ(check(OK "Content-Length: 5\r\n\r\nhello!", 100), REPLY_TOO_LONG);
}
