/*
 * The measuring half of `tools/chcore bench gate`. Prints one line a sample: the case, and the TSC
 * cycles that a round trip took on average in one batch.
 *
 * The cases take turns, so that a change of clock speed or a busy neighbour affects all alike.
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rig.h"

#define WARM_UP_ROUNDS 50
#define ROUNDS 111
#define BATCH 2000ull
#define PIPE_BATCH 50
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

long paper_gate(uint32_t server_pkru, uint32_t client_pkru, void *stack, ipc_handler *handler);

static struct rig_domain client, server;
static struct rig_connection full, lean, with_mxcsr, with_everything;
static int to_echo[2], from_echo[2];

static void run_calls(unsigned count)
{
    static ipc_handler *volatile handler = rig_empty_handler;

    while (count--)
        handler(0, 0, 0, 0, 0);
}

static void run_wrpkru_pairs(unsigned count)
{
    const uint32_t there = server.pkru, back = client.pkru;

    while (count--) {
        rig_set_pkru(there);
        rig_set_pkru(back);
    }
}

static void run_through(const struct rig_connection *connection, unsigned count)
{
    while (count--)
        ipc_call_words(&connection->client, 0, 0, 0, 0);
}

static void run_gates(unsigned count)
{
    run_through(&full, count);
}

static void run_lean_gates(unsigned count)
{
    run_through(&lean, count);
}

/* Between two domains of their own. */
static void run_as_its_client(const struct rig_connection *connection, unsigned count)
{
    rig_set_pkru(connection->client_pkru);
    run_through(connection, count);
    rig_set_pkru(client.pkru);
}

static void run_mxcsr_gates(unsigned count)
{
    run_as_its_client(&with_mxcsr, count);
}

static void run_everything_gates(unsigned count)
{
    run_as_its_client(&with_everything, count);
}

static void run_paper_gates(unsigned count)
{
    while (count--)
        paper_gate(server.pkru, client.pkru, server.record, rig_empty_handler);
}

static void run_pipes(unsigned count)
{
    char byte = 0;

    while (count--)
        if (write(to_echo[1], &byte, 1) != 1 || read(from_echo[0], &byte, 1) != 1)
            errx(1, "the process at the other end of the pipe has gone");
}

static const struct {
    const char *name;
    void (*run)(unsigned count);
    unsigned batch;
} cases[] = {
    {"call", run_calls, BATCH},
    {"wrpkru-pair", run_wrpkru_pairs, BATCH},
    {"gate", run_gates, BATCH},
    {"gate-lean", run_lean_gates, BATCH},
    {"gate-mxcsr", run_mxcsr_gates, BATCH},
    {"gate-everything", run_everything_gates, BATCH},
    {"gate-paper", run_paper_gates, BATCH},
    {"linux-pipe", run_pipes, PIPE_BATCH},
};

/* The child ends when its pipe closes, however this process does. */
static void start_echo(void)
{
    char byte;

    if (pipe(to_echo) != 0 || pipe(from_echo) != 0)
        err(1, "cannot make a pipe");
    pid_t child = fork();
    if (child < 0)
        err(1, "cannot fork");
    close(child ? to_echo[0] : to_echo[1]);
    close(child ? from_echo[1] : from_echo[0]);
    if (child)
        return;
    while (read(to_echo[0], &byte, 1) == 1 && write(from_echo[1], &byte, 1) == 1)
        continue;
    _exit(0);
}

static uint64_t ordered_ticks(void)
{
    __builtin_ia32_lfence();
    uint64_t ticks = __builtin_ia32_rdtsc();
    __builtin_ia32_lfence();
    return ticks;
}

static double sample(size_t which)
{
    uint64_t start = ordered_ticks();

    cases[which].run(cases[which].batch);
    return (double)(ordered_ticks() - start) / cases[which].batch;
}

static struct rig_connection connect_using(uint32_t client_uses, uint32_t server_uses)
{
    struct rig_domain from = rig_new_domain(client_uses), to = rig_new_domain(server_uses);

    return rig_connect(&from, &to, rig_empty_handler, false);
}

int main(void)
{
    static double samples[ROUNDS][COUNT(cases)];
    const char *obstacle = rig_obstacle();

    if (obstacle)
        errx(1, "%s", obstacle);
    /* The child inherits this, so the pipe costs two process switches and no wake-up of a CPU. */
    rig_stay_on_cpu(sched_getcpu());
    start_echo();
    client = rig_new_domain(RIG_STOCK_USES);
    server = rig_new_domain(RIG_STOCK_USES);
    with_mxcsr = connect_using(RIG_STOCK_USES | USES_SSE_MATH | USES_SSE_CONTROL, RIG_STOCK_USES);
    with_everything = connect_using(RIG_ALL_USES, RIG_ALL_USES);
    full = rig_connect(&client, &server, rig_empty_handler, false);
    lean = rig_connect(&client, &server, rig_empty_handler, true);

    rig_set_pkru(client.pkru);
    for (unsigned round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++)
        for (size_t i = 0; i < COUNT(cases); i++)
            samples[round % ROUNDS][i] = sample(i);
    rig_set_pkru(0);
    close(to_echo[1]);
    wait(NULL);

    /* A refused call would be quick too. The gates count the calls that reach the handler. */
    const struct rig_connection *connections[] = {&full, &lean, &with_mxcsr, &with_everything};
    for (size_t i = 0; i < COUNT(connections); i++)
        if (*connections[i]->calls != (WARM_UP_ROUNDS + ROUNDS) * BATCH)
            errx(1, "some calls did not reach the handler");
    for (unsigned round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < COUNT(cases); i++)
            printf("%s %f\n", cases[i].name, samples[round][i]);
    return 0;
}
