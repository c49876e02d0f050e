#include <signal.h>

#include <cases.h>

#include "fragile.h"

struct service front = SERVICE("front", 0);
struct service back = SERVICE("back", 0);

static void *run_errand(void *argument)
{
    struct errand *errand = argument;

    errand->result = ask(errand->server, errand->deed, errand->argument);
    return NULL;
}

void errand_start(struct errand *errand)
{
    CHECK_EQ(pthread_create(&errand->thread, NULL, run_errand, errand), 0);
}

long errand_finish(struct errand *errand)
{
    pthread_join(errand->thread, NULL);
    return errand->result;
}

struct process_entry describe(struct service *server)
{
    struct process_entry entry = {0};

    CHECK_EQ(process_describe((uint32_t)ask(server, TELL_PID, 0), &entry), 0);
    return entry;
}

void kill_server(const char *name)
{
    CHECK_EQ(process_kill(name, SIGKILL, KILL_AWAIT_RESTART, NULL), 0);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "serve") == 0)
        return fragile_serve(argv[2]);
    return run_tests(argc, argv);
}
