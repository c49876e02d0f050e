/* Our getopt against the host's. CMakeLists.txt gives ours other names. */
#include <getopt.h>

#include <cases.h>

#include "random.h"

#define MOST_WORDS 7
#define STORY_BYTES 512

typedef int parser(int argc, char *const argv[], const char *letters, const struct option *names,
                   int *index);

parser our_getopt_long, our_getopt_long_only;
extern char *our_optarg;
extern int our_optind, our_opterr, our_optopt;

struct library {
    parser *parse[2];
    char **argument;
    int *next;
    int *bad_option;
};

static int flag;
static const struct option names[] = {
    {"all", no_argument, NULL, 'a'},          {"allow", required_argument, NULL, 'w'},
    {"colour", optional_argument, NULL, 'c'}, {"color", optional_argument, NULL, 'c'},
    {"flag", no_argument, &flag, 7},          {0},
};

/* Writes down all that a program could see of the parse. */
static void tell(char *story, const struct library *library, bool long_only, int argc,
                 char *const words[], const char *letters)
{
    FILE *out = fmemopen(story, STORY_BYTES, "w");
    char *argv[MOST_WORDS + 1];
    int result = 0;

    memcpy(argv, words, sizeof(argv));
    *library->next = 0;
    while (result != -1) {
        int index = -1;

        flag = 0;
        result = library->parse[long_only](argc, argv, letters, names, &index);
        fprintf(out, "%d [%s] %d %d %d %d; ", result, *library->argument ?: "none", *library->next,
                index, flag, result == '?' || result == ':' ? *library->bad_option : 0);
    }
    for (int i = 0; i < argc; i++)
        fprintf(out, "%s ", argv[i]);
    fclose(out);
}

TEST(getopt_agrees_with_the_hosts)
{
    static char *const pool[] = {
        "-",       "--",       "",      "x",       "y",      "-a",    "-b",   "-ab",
        "-bv",     "-c",       "-acv",  "-z",      "-za",    "--all", "--al", "--allo",
        "--all=1", "--allow=", "--col", "--col=v", "--flag", "--no",  "-all", "-f"};
    static const char *const letters[] = {"ab:c::", ":ab:c::", "+ab:c::", "-:ab:c::"};
    const struct library ours = {
        {our_getopt_long, our_getopt_long_only}, &our_optarg, &our_optind, &our_optopt};
    const struct library hosts = {{getopt_long, getopt_long_only}, &optarg, &optind, &optopt};

    our_opterr = opterr = 0;
    for (int round = 0; round < 20000 && !test_state.failed; round++) {
        char *words[MOST_WORDS + 1] = {"program"};
        int argc = 1 + (int)random_below(MOST_WORDS);
        const char *chosen = letters[random_below(sizeof(letters) / sizeof(*letters))];
        char got[STORY_BYTES], wanted[STORY_BYTES];

        for (int i = 1; i < argc; i++)
            words[i] = pool[random_below(sizeof(pool) / sizeof(*pool))];
        tell(got, &ours, round % 2, argc, words, chosen);
        tell(wanted, &hosts, round % 2, argc, words, chosen);
        CHECK_STR(got, wanted);
    }
}
