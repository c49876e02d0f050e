/* Signals between processes, and what a child inherits. */
#include <fcntl.h>
#include <stdlib.h>

#include "support.h"

ROLE(exit_with_7)
{
    return 7;
}

TEST(sigchld_has_come_when_waitpid_returns)
{
    handle(SIGCHLD, note, 0);
    pid_t pid = start_role("exit_with_7");
    CHECK_EQ(end_of(pid), -7);
    CHECK(noted == 1 && last_info.si_pid == pid);
    CHECK(last_info.si_code == CLD_EXITED && last_info.si_status == 7);

    signal(SIGCHLD, SIG_IGN);
    start_role("exit_with_7");
    CHECK_FAILS(wait(NULL), ECHILD);
    signal(SIGCHLD, SIG_DFL);
}

ROLE(check_the_legacy)
{
    sigset_t set;
    int number = 0;

    sigprocmask(SIG_BLOCK, NULL, &set);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN || signal(SIGUSR1, SIG_DFL) != SIG_DFL)
        return 1;
    return sigwait(&set, &number) != 0 || number != SIGTERM;
}

TEST(a_new_program_has_the_mask_and_ignores_the_same)
{
    handle(SIGUSR1, note, 0);
    signal(SIGHUP, SIG_IGN);
    mask(SIG_BLOCK, SIGTERM);
    pid_t pid = start_role("check_the_legacy");
    mask(SIG_UNBLOCK, SIGTERM);
    signal(SIGHUP, SIG_DFL);
    CHECK(kill(pid, SIGHUP) == 0 && kill(pid, SIGTERM) == 0);
    CHECK_EQ(end_of(pid), 0);
    CHECK_FAILS(kill(pid, 0), ESRCH);
    CHECK_FAILS(kill(1, SIGTERM), EPERM);
    CHECK_FAILS(kill(getpid(), NSIG), EINVAL);
}

/* The child has these two as well. */
#define READING 40
#define WRITING 41

static void open_channel(void)
{
    int ends[2];

    CHECK(pipe(ends) == 0 && dup2(ends[0], READING) >= 0 && dup2(ends[1], WRITING) >= 0);
    CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
}

ROLE(save_on_sigterm)
{
    handle(SIGTERM, note, 0);
    write(WRITING, "r", 1);
    while (!noted)
        continue;
    return 3;
}

TEST(the_kill_command_reaches_a_handler)
{
    char text[32];

    open_channel();
    pid_t pid = start_role("save_on_sigterm");
    CHECK_EQ(read(READING, text, 1), 1);
    snprintf(text, sizeof(text), "kill %d", pid);
    CHECK(system(text) == 0 && end_of(pid) == -3);
}

ROLE(chatter)
{
    while (write(WRITING, "c", 1) == 1)
        usleep(500);
    return 1;
}

TEST(a_stopped_process_does_nothing_until_it_is_continued)
{
    char bytes[4096];

    open_channel();
    handle(SIGCHLD, note, SA_RESTART);
    pid_t pid = start_role("chatter");
    CHECK_EQ(read(READING, bytes, 1), 1);
    CHECK_EQ(kill(pid, SIGSTOP), 0);
    while (!noted)
        sched_yield();
    CHECK(last_info.si_code == CLD_STOPPED && last_info.si_status == SIGSTOP);

    usleep(10000); /* for a write that was under way */
    CHECK(write(WRITING, "p", 1) == 1 && read(READING, bytes, sizeof(bytes)) > 0);
    usleep(20000);
    CHECK(write(WRITING, "p", 1) == 1 && read(READING, bytes, sizeof(bytes)) == 1);

    CHECK(kill(pid, SIGCONT) == 0 && read(READING, bytes, 1) == 1);
    CHECK(kill(pid, SIGSTOP) == 0 && kill(pid, SIGKILL) == 0 && end_of(pid) == SIGKILL);
    signal(SIGCHLD, SIG_DFL);
}

static int be_signalled_then_exec(void)
{
    sigset_t set = 0;

    if (sigpending(&set) < 0 || set || alarm(0) || kill(0, SIGUSR1) < 0 || noted != 1)
        return 1;
    raise(SIGTSTP);
    signal(SIGHUP, SIG_IGN);
    raise(SIGTERM);
    return execlp("signals", "signals", ROLE_OPTION, "check_the_legacy", (char *)NULL);
}

TEST(a_fork_keeps_the_actions_and_an_exec_what_is_pending)
{
    int status = 0;

    handle(SIGUSR1, note, 0);
    mask(SIG_BLOCK, SIGTERM);
    CHECK(raise(SIGTERM) == 0 && alarm(100) == 0);
    pid_t pid = fork();
    if (pid == 0)
        _exit(setpgid(0, 0) < 0 ? 2 : be_signalled_then_exec());
    CHECK(waitpid(pid, &status, WUNTRACED) == pid && WIFSTOPPED(status));
    CHECK(WSTOPSIG(status) == SIGTSTP && killpg(pid, SIGCONT) == 0);
    CHECK(end_of(pid) == 0 && noted == 0 && alarm(0) > 0);
    signal(SIGTERM, SIG_IGN);
    mask(SIG_UNBLOCK, SIGTERM);
    signal(SIGTERM, SIG_DFL);
}

static void reap_any(int number, siginfo_t *info, void *context)
{
    int error = errno;

    note(number, info, context);
    waitpid(-1, NULL, 0);
    errno = error;
}

TEST(system_leaves_interrupts_to_the_command_and_keeps_its_status)
{
    char command[100];

    handle(SIGINT, note, 0);
    handle(SIGCHLD, reap_any, 0);
    sprintf(command, "kill -INT %d; kill -QUIT %d; kill -CHLD %d; sleep 0.05; exit 4", getpid(),
            getpid(), getpid());
    CHECK_EQ(system(command), 4 << 8);
    CHECK(noted > 0 && last_info.si_signo == SIGCHLD);
    signal(SIGCHLD, SIG_DFL);

    noted = 0;
    CHECK_EQ(system("kill -INT $$"), SIGINT);
    CHECK(noted == 0 && raise(SIGINT) == 0 && noted == 1);
    signal(SIGINT, SIG_IGN);
    CHECK_EQ(system("kill -INT $$"), 0);
    signal(SIGINT, SIG_DFL);
}
