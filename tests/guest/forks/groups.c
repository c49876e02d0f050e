#include <sys/resource.h>

#include "support.h"

TEST(a_command_leads_a_group_and_its_children_stay_in_it)
{
    pid_t group = getpgrp(), session = getsid(0);

    CHECK(group != getpgid(1) && session > 0);
    CHECK_FAILS(getpgid(1 << 30), ESRCH);
    CHECK_FAILS(setpgid(1, 0), ESRCH);
    CHECK_FAILS(setpgid(0, 1), EPERM);
    CHECK_FAILS(setpgid(0, -1), EINVAL);
    IN_CHILD({
        CHECK(getpgrp() == group && getsid(0) == session);
        CHECK_EQ(setpgid(0, 0), 0);
        CHECK_FAILS(setsid(), EPERM);
        CHECK_EQ(setpgid(0, group), 0);
        CHECK(setsid() == getpid() && getpgrp() == getpid() && getsid(0) == getpid());
        CHECK_FAILS(setpgid(0, group), EPERM);
    });
}

TEST(wait_picks_children_by_group)
{
    int turn[2];

    REQUIRE(pipe(turn) == 0);
    pid_t other = CHILD(wait_for(turn));
    pid_t ours = CHILD();
    CHECK_EQ(setpgid(other, other), 0);
    CHECK_EQ(waitpid(-other, NULL, WNOHANG), 0);
    CHECK_EQ(waitpid(0, NULL, 0), ours);
    CHECK_FAILS(waitpid(0, NULL, 0), ECHILD);
    let_go(turn);
    CHECK_EQ(waitpid(-other, NULL, 0), other);
    close(turn[0]);
    close(turn[1]);
}

TEST(the_limit_on_descriptors_holds)
{
    IN_CHILD({
        CHECK_EQ(setrlimit(RLIMIT_NOFILE, &(struct rlimit){21, 30}), 0);
        CHECK_EQ(fcntl(0, F_DUPFD, 20), 20);
        CHECK_FAILS(fcntl(0, F_DUPFD, 20), EMFILE);
        CHECK_FAILS(dup2(0, 21), EBADF);
        CHECK_FAILS(setrlimit(RLIMIT_NOFILE, &(struct rlimit){21, 31}), EPERM);
        CHECK_FAILS(setrlimit(RLIMIT_NOFILE, &(struct rlimit){25, 24}), EINVAL);
        CHECK_FAILS(getrlimit(RLIM_NLIMITS, &(struct rlimit){0}), EINVAL);
    });
}
