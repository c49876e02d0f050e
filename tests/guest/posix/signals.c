#include <pthread.h>

#include "support.h"

static volatile sig_atomic_t calls, depth, deepest;

static void count_and_raise_once(int number)
{
    if (++depth > deepest)
        deepest = depth;
    if (++calls == 1)
        raise(number);
    depth--;
}

static int depth_with(int flags)
{
    struct sigaction action = {.sa_handler = count_and_raise_once, .sa_flags = flags};

    calls = deepest = 0;
    CHECK(sigaction(SIGWINCH, &action, NULL) == 0 && raise(SIGWINCH) == 0);
    return deepest;
}

TEST(sigaction_honours_its_flags)
{
    struct sigaction now;

    CHECK(depth_with(0) == 1 && calls == 2);
    CHECK(depth_with(SA_NODEFER) == 2 && calls == 2);
    CHECK(depth_with(SA_RESETHAND) == 1 && calls == 1);
    CHECK(sigaction(SIGWINCH, NULL, &now) == 0 && now.sa_handler == SIG_DFL);
    CHECK_FAILS(sigaction(SIGKILL, &now, NULL), EINVAL);
    now.sa_flags = 1 << 20;
    CHECK(sigaction(SIGWINCH, &now, NULL) == 0 && sigaction(SIGWINCH, NULL, &now) == 0);
    CHECK_EQ(now.sa_flags, 0);
}

static void *raise_user_signal(void *unused)
{
    CHECK_EQ(raise(SIGUSR1), 0);
    return unused;
}

TEST(handlers_belong_to_the_process)
{
    pthread_t thread;

    calls = 1;
    CHECK(signal(SIGUSR1, count_and_raise_once) == SIG_DFL);
    REQUIRE(pthread_create(&thread, NULL, raise_user_signal, NULL) == 0);
    pthread_join(thread, NULL);
    CHECK_EQ(calls, 2);
    CHECK(signal(SIGKILL, count_and_raise_once) == SIG_ERR);
}

TEST(a_blocked_signal_waits)
{
    sigset_t set = 0, pending = 0;

    calls = 1;
    CHECK_EQ(sigaddset(&set, SIGUSR2), 0);
    signal(SIGUSR2, count_and_raise_once);
    CHECK(sigprocmask(SIG_BLOCK, &set, NULL) == 0 && raise(SIGUSR2) == 0 && calls == 1);
    CHECK(sigpending(&pending) == 0 && pending == set);
    CHECK(sigprocmask(SIG_UNBLOCK, &set, NULL) == 0 && calls == 2);
}

static pid_t start_catcher(int *output)
{
    int ends[2];
    char ready;

    CHECK_EQ(pipe2(ends, O_CLOEXEC), 0);
    pid_t pid = start_role_with("catch", ends[1], STDOUT_FILENO);
    close(ends[1]);
    CHECK_EQ(read(ends[0], &ready, 1), 1);
    *output = ends[0];
    return pid;
}

TEST(another_process_ignores_or_catches)
{
    int output = -1;
    pid_t pid = start_catcher(&output);

    CHECK(kill(pid, SIGHUP) == 0 && kill(pid, SIGTERM) == 0);
    CHECK_STR(drain(output), "caught");
    CHECK_EQ(status_of(pid), 0);

    pid = start_catcher(&output);
    CHECK_EQ(kill(pid, SIGINT), 0);
    CHECK_STR(drain(output), "");
    CHECK_EQ(status_of(pid), 128 + SIGINT);
}

TEST(a_handler_does_not_keep_a_process_alive)
{
    CHECK_EQ(status_of(start_role("leave_by_thread", NULL)), 0);
}

TEST(a_death_by_signal_differs_from_an_exit_with_its_status)
{
    int ends[2];

    CHECK_EQ(end_of(start_role("abort", NULL)), SIGABRT);
    CHECK_EQ(end_of(start_role("raise", NULL)), SIGINT);
    CHECK_EQ(end_of(start_role("crash", NULL)), SIGILL);
    CHECK_EQ(end_of(start_role("exit_like_a_signal", NULL)), -(128 + SIGINT));
    REQUIRE(pipe2(ends, O_CLOEXEC) == 0 && close(ends[0]) == 0);
    CHECK_EQ(end_of(start_role_with("flood", ends[1], STDOUT_FILENO)), SIGPIPE);
    close(ends[1]);
}
