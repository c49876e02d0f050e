#include <chcore/process.h>

#include "support.h"

#define TICK_US 1000

volatile sig_atomic_t noted;
siginfo_t last_info;
pthread_t last_thread;

static volatile bool is_ticking;

void note(int number __unused, siginfo_t *info, void *context __unused)
{
    last_info = *info;
    last_thread = pthread_self();
    noted++;
    if (is_ticking)
        ualarm(TICK_US, 0);
}

void handle(int number, handler *function, int flags)
{
    struct sigaction action = {.sa_sigaction = function, .sa_flags = flags | SA_SIGINFO};

    noted = 0;
    CHECK_EQ(sigaction(number, &action, NULL), 0);
}

void mask(int how, int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    CHECK_EQ(pthread_sigmask(how, &set, NULL), 0);
}

void tick(bool is_on)
{
    is_ticking = is_on;
    ualarm(is_on ? TICK_US : 0, 0);
    if (!is_on)
        signal(SIGALRM, SIG_IGN);
}

pid_t start_role(const char *name)
{
    struct spawn_options options = {.program = "signals",
                                    .argv = (char *[]){"signals", ROLE_OPTION, (char *)name, NULL},
                                    .placement = own_info().placement};
    long pid = process_spawn(&options, NULL);

    CHECK(pid > 0);
    return (pid_t)pid;
}

int main(int argc, char **argv)
{
    return run_role_or_tests(argc, argv);
}
