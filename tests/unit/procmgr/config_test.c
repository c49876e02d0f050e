#include <stdlib.h>

#include <cases.h>

#include "servers/procmgr/config.h"

static struct config config;
static char last_error[200];
static unsigned error_count;

static void note_error(unsigned line, const char *cause)
{
    snprintf(last_error, sizeof(last_error), "%u: %s", line, cause);
    error_count++;
}

/* From an exact copy with no NUL after it, as a file is. */
static void parse_bytes(const char *text, size_t size)
{
    char *copy = malloc(size ? size : 1);

    memcpy(copy, text, size);
    last_error[0] = '\0';
    error_count = 0;
    config_parse(&config, copy, size, note_error);
    free(copy);
}

static void parse(const char *text)
{
    parse_bytes(text, strlen(text));
}

TEST(reads_a_drivers_device)
{
    const char *bad[] = {"",          "1af4",        "1af4:",     "1af4:10421",
                         "1af4-1042", "0x1af4:1042", "0000:1042", "1afg:1042"};
    char line[64];

    parse("disk kernel,pci=1AF4:1042,nowait\nother user\n");
    REQUIRE(config.count == 2);
    CHECK(config.entries[0].pci_vendor == 0x1af4 && config.entries[0].pci_device == 0x1042);
    CHECK(config.entries[0].nowait && !config.entries[1].pci_vendor);
    for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++) {
        snprintf(line, sizeof(line), "disk kernel,pci=%s", bad[i]);
        parse(line);
        CHECK(config.count == 0 && strstr(last_error, "not a vendor and device"));
    }
}

TEST(reads_programs_options_and_arguments)
{
    parse("tcpip kernel\n/opt/web user,admin,nowait -r '/my www' \"\" a#b # a comment\n");
    REQUIRE(config.count == 2 && error_count == 0);
    const struct config_entry *first = &config.entries[0];
    const struct config_entry *web = &config.entries[1];

    CHECK(first->placement == PLACEMENT_KERNEL && !first->admin && !first->nowait &&
          !first->argv[1]);
    CHECK(web->placement == PLACEMENT_USER && web->admin && web->nowait && web->line == 2);
    CHECK_STR(web->name, "web");
    CHECK_STR(web->argv[0], "/opt/web");
    CHECK_STR(web->argv[2], "/my www");
    CHECK_STR(web->argv[3], "");
    CHECK_STR(web->argv[4], "a#b");
    CHECK(!web->argv[5]);
}

TEST(reads_the_restart_policy)
{
    parse("a user\nb kernel,restarts=0,backoff=250ms,spin=3s,pinned\nc user,spin=off,backoff=0\n");
    REQUIRE(config.count == 3 && error_count == 0);
    const struct config_entry *a = &config.entries[0];
    const struct config_entry *b = &config.entries[1];

    CHECK(a->restart_limit == 5 && a->backoff_ns == 100000000 && a->spin_limit_ns == 10000000000);
    CHECK(b->restart_limit == 0 && b->backoff_ns == 250000000 && b->spin_limit_ns == 3000000000);
    CHECK(!a->pinned && b->pinned);
    CHECK(config.entries[2].spin_limit_ns == 0 && config.entries[2].backoff_ns == 0);
}

TEST(takes_files_as_editors_save_them)
{
    static const char *const files[] = {
        "a kernel\n\nb user x\n",
        "a kernel\r\n\r\nb user x\r\n",
        "a kernel\r\rb user x\r",
        "\357\273\277a kernel\n# it's a comment\nb user x",
        " \ta\tkernel \t\n  \n\tb  user\tx  ",
    };

    for (size_t i = 0; i < sizeof(files) / sizeof(files[0]); i++) {
        parse(files[i]);
        REQUIRE(config.count == 2 && error_count == 0);
        CHECK_STR(config.entries[0].name, "a");
        CHECK_STR(config.entries[1].argv[1], "x");
        CHECK_EQ(config.entries[1].line, 3);
    }
    parse("");
    CHECK(config.count == 0 && error_count == 0);
}

TEST(names_the_line_and_cause_and_goes_on)
{
    static const char *const cases[][2] = {
        {"x", "needs a placement"},
        {"x ring0", "not `ring0`"},
        {"x user,root", "not `root`"},
        {"x user,restarts=-1", "whole number"},
        {"x user,restarts=", "whole number"},
        {"x user,restarts=4294967296", "whole number"},
        {"x user,spin=5", "such as 250ms"},
        {"x user,backoff=1.5s", "such as 250ms"},
        {"x user 'open", "not closed"},
        {"/bin/a user", "on line 1"},
        {"procmgr user", "by the kernel"},
        {"123 user", "no program name"},
        {"bin/ user", "no program name"},
        {"x user \033", "control character"},
        {"a-name-that-is-over-31-characters user", "no program name"},
    };
    char text[100];

    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
        snprintf(text, sizeof(text), "a user\r\n%s\r\nz kernel", cases[i][0]);
        parse(text);
        if (config.count != 2 || error_count != 1 || strncmp(last_error, "2: ", 3) != 0 ||
            !strstr(last_error, cases[i][1]))
            FAIL("`%s` gave `%s`", cases[i][0], last_error);
    }
    parse_bytes("\xff\xfe"
                "a\0",
                4);
    CHECK(strstr(last_error, "UTF-16"));
}

TEST(holds_its_limits)
{
    char text[4096];
    int length = sprintf(text, "a user");

    for (int i = 0; i < CONFIG_MAX_ARGUMENTS; i++)
        length += sprintf(text + length, " x");
    parse(text);
    CHECK(config.count == 1 && config.entries[0].argv[CONFIG_MAX_ARGUMENTS]);
    sprintf(text + length, " x");
    parse(text);
    CHECK(strstr(last_error, "arguments"));

    sprintf(text, "a user %0*d", CONFIG_LINE_BYTES - 8, 0);
    parse(text);
    CHECK_EQ(config.count, 1);
    sprintf(text, "a user %0*d", CONFIG_LINE_BYTES - 7, 0);
    parse(text);
    CHECK(strstr(last_error, "longer"));

    length = 0;
    for (int i = 0; i <= CONFIG_MAX_ENTRIES; i++)
        length += sprintf(text + length, "p%d user\n", i);
    parse(text);
    CHECK(config.count == CONFIG_MAX_ENTRIES && error_count == 1);
}

TEST(fuzz)
{
    static const char *const pieces[] = {"a",      "b/", " ",  " user",        " kernel",
                                         ",admin", ",",  "\n", "\r",           "\t",
                                         "#",      "'",  "\"", "\xef\xbb\xbf", "7"};
    unsigned seed = 1;
    size_t entries = 0;

    for (int round = 0; round < 50000; round++) {
        char text[400] = "";
        char *end = text;
        for (int n = rand_r(&seed) % 40; n > 0; n--)
            end = stpcpy(end, pieces[rand_r(&seed) % (sizeof(pieces) / sizeof(pieces[0]))]);
        parse(text);
        for (size_t i = 0; i < config.count; i++)
            CHECK(is_valid_name(config.entries[i].name) &&
                  strstr(config.entries[i].argv[0], config.entries[i].name));
        entries += config.count;
    }
    CHECK(entries > 100);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
