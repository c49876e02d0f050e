/*
 * Each signal is sent only when the last has been handled, so one that is lost stops the test. They
 * find a thread at all kinds of moments, while its process moves and forks.
 */
#include <poll.h>
#include <semaphore.h>

#include <chcore/process.h>

#include "support.h"

#define ROUNDS 35
#define PATIENCE_SECONDS 60

static sem_t handled;
static int ends[2];
static volatile int round_now;
static _Thread_local bool is_target;

static void acknowledge(int number __unused, siginfo_t *info __unused, void *context __unused)
{
    CHECK(is_target);
    round_now++;
    sem_post(&handled);
}

static void *keep_busy(void *unused)
{
    char byte;

    is_target = true;
    mask(SIG_UNBLOCK, SIGUSR1);
    for (int round; (round = round_now) < ROUNDS;) {
        if (round % 5 == 0)
            CHECK_FAILS(read(ends[0], &byte, 1), EINTR);
        else if (round % 5 == 1)
            CHECK_FAILS(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1), EINTR);
        else if (round % 5 == 2)
            CHECK(getppid() > 0);
        else if (round % 5 == 3)
            CHECK(write(ends[1], "x", 1) == 1 && read(ends[0], &byte, 1) == 1);
    }
    return unused;
}

ROLE(be_signalled_throughout)
{
    handle(SIGUSR1, acknowledge, 0);
    mask(SIG_BLOCK, SIGUSR1);
    if (sem_init(&handled, 0, 0) < 0 || pipe(ends) < 0)
        return 1;
    pthread_t target = start_thread(keep_busy, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        struct timespec until = {.tv_sec = time(NULL) + PATIENCE_SECONDS};
        pid_t child = round % 11 ? -1 : fork();

        if (child == 0)
            _exit(kill(getppid(), SIGUSR1) < 0);
        if (child < 0)
            CHECK_EQ(round % 2 ? pthread_kill(target, SIGUSR1) : kill(getpid(), SIGUSR1), 0);
        if (round % 7 == 0)
            process_migrate(NULL, (enum placement)(round % PLACEMENT_COUNT), NULL, NULL);
        if (sem_timedwait(&handled, &until) < 0)
            return 2;
        CHECK(child < 0 || end_of(child) == 0);
    }
    pthread_cancel(target); /* the last signal may have come just before a wait began */
    join_thread(target);
    return test_state.failed ? 3 : 0;
}

TEST(no_signal_is_lost_amid_calls_migrations_and_forks)
{
    CHECK_EQ(end_of(start_role("be_signalled_throughout")), 0);
}
