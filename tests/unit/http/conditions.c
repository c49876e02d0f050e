#include "apps/httpd/conditions.h"
#include "cases.h"
#include "generate.h"

#define MODIFIED 784111777
#define NOW 1800000000 /* in 2027 */
#define THEN "Sun, 06 Nov 1994 08:49:37 GMT\r\n"
#define BEFORE "Sun, 06 Nov 1994 08:49:36 GMT\r\n"

TEST(conditions_and_their_precedence)
{
    static const struct {
        const char *fields;
        enum http_status status;
    } cases[] = {
        {"If-Match: *\r\n", HTTP_OK},
        {"if-match:\"a\", \"*\"\n", HTTP_PRECONDITION_FAILED},
        {"If-None-Match: * \r\n", HTTP_NOT_MODIFIED},
        {"If-None-Match: W/\"a\"\r\n", HTTP_OK},
        {"If-Unmodified-Since: " THEN, HTTP_OK},
        {"If-Unmodified-Since: " BEFORE, HTTP_PRECONDITION_FAILED},
        {"If-Modified-Since: " THEN, HTTP_NOT_MODIFIED},
        {"If-Modified-Since: " BEFORE, HTTP_OK},
        {"If-Range: \"a\"\r\nRange: bytes=1-2\r\n", HTTP_OK},

        {"If-None-Match: *\r\nIf-Match: \"a\"\r\n", HTTP_PRECONDITION_FAILED},
        {"If-None-Match: *\r\nIf-Match: *\r\n", HTTP_NOT_MODIFIED},
        {"If-Match: *\r\nIf-Unmodified-Since: " BEFORE, HTTP_OK},
        {"If-None-Match: *\r\nIf-Unmodified-Since: " BEFORE, HTTP_PRECONDITION_FAILED},
        {"If-None-Match: \"a\"\r\nIf-Modified-Since: " THEN, HTTP_OK},

        {"If-Modified-Since: Sunday, 06-Nov-94 08:49:37 GMT\r\n", HTTP_NOT_MODIFIED},
        {"If-Modified-Since: Sunday, 06-Nov-94 08:49:36 GMT\r\n", HTTP_OK},
        {"If-Modified-Since: Wednesday, 01-Jan-76 00:00:00 GMT\r\n", HTTP_NOT_MODIFIED},
        {"If-Modified-Since: Sunday, 01-Jan-78 00:00:00 GMT\r\n", HTTP_OK},
        {"If-Modified-Since: Sun Nov  6 08:49:37 1994\r\n", HTTP_NOT_MODIFIED},
        {"If-Modified-Since: Sun Nov  6 08:49:36 1994\r\n", HTTP_OK},
        {"If-Unmodified-Since: yesterday\r\n", HTTP_OK},
        {"If-Unmodified-Since: Sun, 06 Nov 1994 08:49:36 GMT, " BEFORE, HTTP_OK},
        {"If-Modified-Since: " THEN "If-Modified-Since: " THEN, HTTP_OK},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        enum http_status status = http_judge_conditions(text_of(cases[i].fields), MODIFIED, NOW);
        if (status != cases[i].status)
            FAIL("case %zu gave %d", i, status);
    }
}

TEST(dates_are_ignored_for_a_file_that_has_none)
{
    CHECK_EQ(http_judge_conditions(TEXT("If-Modified-Since: " THEN), 0, NOW), HTTP_OK);
}
