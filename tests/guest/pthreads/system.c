/* What ported programs ask about the system, its users and their children. */
#include <crypt.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <sys/wait.h>

#include "support.h"

TEST(an_absent_option_is_no_error)
{
    errno = 0;
    CHECK(sysconf(_SC_THREAD_PRIO_PROTECT) == -1 && errno == 0);
    CHECK_FAILS(sysconf(-1), EINVAL);
    CHECK_EQ(sysconf(_SC_THREAD_STACK_MIN), PTHREAD_STACK_MIN);
    CHECK(sysconf(_SC_PHYS_PAGES) > sysconf(_SC_AVPHYS_PAGES) && sysconf(_SC_AVPHYS_PAGES) > 0);
    CHECK_EQ(pathconf("/tmp", _PC_NAME_MAX), NAME_MAX);
    CHECK_FAILS(pathconf("/nowhere", _PC_NAME_MAX), ENOENT);
}

static long us_of(const struct rusage *usage)
{
    return usage->ru_utime.tv_sec * 1000000 + usage->ru_utime.tv_usec;
}

TEST(a_childs_time_counts_once_it_is_waited_for)
{
    struct rusage before, own, after;
    struct tms spent;
    clockid_t clock;

    CHECK_EQ(getrusage(RUSAGE_CHILDREN, &before), 0);
    pid_t child = start_role(BURN_ROLE);
    CHECK_EQ(wait4(child, NULL, 0, &own), child);
    CHECK_EQ(getrusage(RUSAGE_CHILDREN, &after), 0);
    CHECK(us_of(&own) >= BURNT_MS * 1000L);
    CHECK(labs(us_of(&after) - us_of(&before) - us_of(&own)) <= 1);
    times(&spent);
    CHECK_EQ(spent.tms_cutime, us_of(&after));
    CHECK_EQ(clock_getcpuclockid(child, &clock), ESRCH);
    CHECK(clock_getcpuclockid(0, &clock) == 0 && clock == CLOCK_PROCESS_CPUTIME_ID);
}

TEST(root_is_the_only_user_and_cannot_pretend_otherwise)
{
    struct passwd entry, *found = NULL;
    char buffer[64];
    gid_t group = 1;

    CHECK(getpwnam_r("root", &entry, buffer, sizeof(buffer), &found) == 0 && found == &entry);
    CHECK(getpwuid_r(1, &entry, buffer, sizeof(buffer), &found) == 0 && !found);
    setpwent();
    CHECK(getpwent() && !getpwent());
    CHECK_EQ(setgid(0) | initgroups("root", 0) | setuid(0), 0);
    CHECK(getgroups(1, &group) == 1 && group == 0);
    CHECK_FAILS(setuid(65534), EINVAL);
    CHECK_FAILS(setregid(-1, 1), EINVAL);
    CHECK_FAILS(setpriority(PRIO_PROCESS, 0, -1), EACCES);
}

/* The hash is the one that Linux gives. */
TEST(a_password_hashes_as_elsewhere)
{
    CHECK_STR(crypt("Hello world!", "$5$rounds=1000$saltstring"),
              "$5$rounds=1000$saltstring$z/y8l95GSjij6uHx2xAJer7YCODLtrhIxItWC13D4g5");
}

TEST(the_environment_can_be_cleared_and_filled_again)
{
    CHECK_EQ(setenv("A", "1", 1) | clearenv() | setenv("B", "2", 1), 0);
    CHECK(!getenv("A") && !environ[1]);
    CHECK_STR(getenv("B"), "2");
}
