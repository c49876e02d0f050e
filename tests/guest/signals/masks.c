/* Masks, queues, and waiting for signals. */
#include <limits.h>
#include <poll.h>
#include <setjmp.h>

#include "support.h"

static void *take_one(void *unused)
{
    sigset_t now;

    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &now) == 0 && sigismember(&now, SIGUSR1));
    sigdelset(&now, SIGUSR1);
    CHECK_FAILS(sigsuspend(&now), EINTR);
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &now) == 0 && sigismember(&now, SIGUSR1));
    return unused;
}

TEST(a_signal_goes_to_the_thread_that_has_not_blocked_it)
{
    handle(SIGUSR1, note, 0);
    mask(SIG_BLOCK, SIGUSR1);
    pthread_t thread = start_thread(take_one, NULL);
    CHECK_EQ(kill(getpid(), SIGUSR1), 0);
    join_thread(thread);
    CHECK(noted == 1 && last_thread == thread);
    CHECK(last_info.si_code == SI_USER && last_info.si_pid == getpid());
    mask(SIG_UNBLOCK, SIGUSR1);
    CHECK(kill(getpid(), SIGUSR1) == 0 && noted == 2);
}

TEST(real_time_signals_queue_in_order_and_others_merge)
{
    sigset_t all, before;
    siginfo_t info;
    int sent = 0;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    while (sigqueue(getpid(), SIGRTMAX, (union sigval){sent}) == 0)
        sent++;
    CHECK(errno == EAGAIN && sent >= SIGQUEUE_MAX);
    CHECK(kill(getpid(), SIGUSR2) == 0 && kill(getpid(), SIGUSR2) == 0);
    CHECK_EQ(sigwaitinfo(&all, NULL), SIGUSR2);
    for (int i = 0; i < sent; i++)
        CHECK(sigwaitinfo(&all, &info) == SIGRTMAX && info.si_value.sival_int == i &&
              info.si_code == SI_QUEUE);
    CHECK_FAILS(sigtimedwait(&all, NULL, &(struct timespec){.tv_nsec = MS}), EAGAIN);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

TEST(sigwait_takes_a_signal_that_would_be_fatal)
{
    sigset_t set = 0;
    int number = 0;

    signal(SIGALRM, SIG_DFL);
    mask(SIG_BLOCK, SIGALRM);
    sigaddset(&set, SIGALRM);
    ualarm(2000, 0);
    CHECK(sigwait(&set, &number) == 0 && number == SIGALRM);
    mask(SIG_UNBLOCK, SIGALRM);
}

/* Each signal comes at some other moment around the start of the wait. */
TEST(no_signal_slips_in_before_a_masked_wait)
{
    sigset_t none = 0;

    handle(SIGALRM, note, 0);
    mask(SIG_BLOCK, SIGALRM);
    for (int i = 1; i <= 50; i++) {
        ualarm(i * 10, 0);
        CHECK_FAILS(i % 2 ? ppoll(NULL, 0, NULL, &none) : sigsuspend(&none), EINTR);
        CHECK_EQ(noted, i);
    }
    mask(SIG_UNBLOCK, SIGALRM);
}

static sigjmp_buf way_out;

static void jump_out(int number __unused, siginfo_t *info __unused, void *context __unused)
{
    siglongjmp(way_out, ++noted);
}

TEST(siglongjmp_leaves_a_handler_and_a_blocked_call)
{
    int ends[2];
    char byte;

    REQUIRE(pipe(ends) == 0);
    handle(SIGALRM, jump_out, SA_RESTART);
    if (sigsetjmp(way_out, true) < 3) {
        ualarm(1000, 0);
        read(ends[0], &byte, 1);
        FAIL("read returned");
    }
    CHECK(close(ends[0]) == 0);
    handle(SIGPIPE, note, 0);
    CHECK_FAILS(write(ends[1], "x", 1), EPIPE);
    CHECK(noted == 1 && close(ends[1]) == 0);
}
