#include <math.h>

#include <cases.h>
#include <chcore/json.h>

static char text[256];

static const char *encoded(const char *value)
{
    struct json line = json_begin(fmemopen(text, sizeof(text), "w"));

    json_string(&line, "k", value);
    fclose(line.out);
    return text + strlen("{\"k\": ");
}

TEST(every_kind_of_value)
{
    struct json line = json_begin(fmemopen(text, sizeof(text), "w"));

    json_int(&line, "i", INT64_MIN);
    json_uint(&line, "u", UINT64_MAX);
    json_double(&line, "d", 0.1);
    json_double(&line, "nan", NAN);
    json_bool(&line, "b", true);
    json_string(&line, "s", NULL);
    json_end(&line);
    fclose(line.out);
    CHECK_STR(text, "{\"i\": -9223372036854775808, \"u\": 18446744073709551615, \"d\": 0.1, "
                    "\"nan\": null, \"b\": true, \"s\": null}\n");
}

TEST(escapes)
{
    CHECK_STR(encoded("a\"b\\c\n\x7f"), "\"a\\\"b\\\\c\\u000a\\u007f\"");
    CHECK_STR(encoded("é€😀"), "\"é€😀\"");
}

TEST(replaces_what_is_not_utf8)
{
    CHECK_STR(encoded("\xe9z"), "\"\\ufffdz\"");
    CHECK_STR(encoded("\xe2\x82"), "\"\\ufffd\\ufffd\"");
    CHECK_STR(encoded("\xc0\xaf"), "\"\\ufffd\\ufffd\"");
    CHECK_STR(encoded("\xed\xa0\x80"), "\"\\ufffd\\ufffd\\ufffd\"");
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
