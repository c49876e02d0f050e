#include <signal.h>
#include <string.h>

#include <chcore/process.h>

#include "utility.h"

const char utility_usage[] = "kill [--no-restart] [-SIGNAL] NAME|PID...";

static int parse_signal(const char *text)
{
    int signal = 0;

    if (str2sig(strncmp(text, "SIG", 3) == 0 ? text + 3 : text, &signal) == 0)
        return signal;
    return (int)parse_number(text, NSIG - 1);
}

int main(int argc, char **argv)
{
    int signal = SIGTERM;
    uint32_t flags = KILL_AWAIT_RESTART;
    int first = 1;
    int status = 0;

    offer_help(argc, argv);
    for (; first < argc && argv[first][0] == '-' && signal >= 0; first++) {
        if (strcmp(argv[first], "--no-restart") == 0)
            flags = KILL_NO_RESTART;
        else
            signal = parse_signal(argv[first] + 1);
    }
    if (signal < 0 || first >= argc)
        usage();

    for (int i = first; i < argc; i++) {
        struct refusal why;
        if (process_kill(argv[i], signal, flags | KILL_CATCHABLE, &why) < 0)
            status = fail("%s: %s", argv[i], why.text);
    }
    return status;
}
