#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include <chcore/process.h>

#include "utility.h"

#define SIGNAL_STATUS 128 /* a shell's status for a signal is this much more than its number */

const char utility_usage[] =
    "kill [--no-restart] [-SIGNAL | -s SIGNAL] [--] NAME|PID|-GROUP... | -l [STATUS...]";

static int parse_signal(const char *text)
{
    char name[SIG2STR_MAX + sizeof("SIG")];
    int signal = 0;

    if (strlcpy(name, text, sizeof(name)) >= sizeof(name))
        return -1;
    for (char *at = name; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    if (str2sig(strncmp(name, "SIG", 3) == 0 ? name + 3 : name, &signal) == 0)
        return signal;
    return (int)parse_number(text, NSIG - 1);
}

static bool print_name(long signal)
{
    char name[SIG2STR_MAX];

    return signal > 0 && sig2str((int)signal, name) == 0 && puts(name) >= 0;
}

static int list(char **words)
{
    int status = 0;

    for (int signal = 1; !*words && signal < NSIG; signal++)
        print_name(signal);
    for (; *words; words++) {
        if (!print_name(parse_number(*words, SIGNAL_STATUS + NSIG - 1) % SIGNAL_STATUS))
            status = fail("%s: no signal has that number", *words);
    }
    return finish(status);
}

static int send(const char *target, int signal, uint32_t flags)
{
    long group = strcmp(target, "0") == 0 ? 0
                 : *target == '-'         ? parse_number(target + 1, INT32_MAX)
                                          : -1;
    struct refusal why;

    if (group >= 0)
        return killpg((pid_t)group, signal) < 0 ? fail_on(target) : 0;
    if (process_kill(target, signal, flags | KILL_CATCHABLE, &why) < 0)
        return fail("%s: %s", target, why.text);
    return 0;
}

int main(int argc, char **argv)
{
    int signal = SIGTERM;
    bool has_signal = false;
    uint32_t flags = KILL_AWAIT_RESTART;
    int first = 1;
    int status = 0;

    offer_help(argc, argv);
    if (argc > 1 && strcmp(argv[1], "-l") == 0)
        return list(argv + 2);
    for (; first < argc && argv[first][0] == '-'; first++) {
        const char *option = argv[first] + 1;

        if (strcmp(option, "-no-restart") == 0) {
            flags = KILL_NO_RESTART;
        } else if (has_signal || strcmp(option, "-") == 0) {
            first += strcmp(option, "-") == 0;
            break;
        } else {
            signal =
                parse_signal(!strcmp(option, "s") && first + 1 < argc ? argv[++first] : option);
            has_signal = true;
        }
    }
    if (signal < 0 || first >= argc)
        usage();

    for (int i = first; i < argc; i++)
        status |= send(argv[i], signal, flags);
    return status;
}
