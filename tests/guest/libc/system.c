#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include <chcore/start.h>

#include "support.h"

#define YEAR_2020 1577836800

TEST(clocks_agree)
{
    struct timespec real;
    struct timeval day;

    CHECK_EQ(clock_gettime(CLOCK_REALTIME, &real), 0);
    CHECK_EQ(gettimeofday(&day, NULL), 0);
    CHECK(real.tv_sec > YEAR_2020 && real.tv_sec <= day.tv_sec && day.tv_sec <= time(NULL));
    CHECK(clock_getres(CLOCK_MONOTONIC, &real) == 0 && real.tv_sec == 0 && real.tv_nsec > 0);
    CHECK_FAILS(clock_gettime(99, &real), EINVAL);
}

TEST(work_counts_as_processor_time)
{
    deadline_t give_up = clock_now() + 10000 * MS;
    clock_t start = clock();

    while (clock() == start && clock_now() < give_up)
        continue;
    CHECK(clock() > start);
}

TEST(sleeps_are_never_short)
{
    deadline_t start = clock_now();

    CHECK_EQ(usleep(15000), 0);
    CHECK_EQ(nanosleep(&(struct timespec){0, 15 * MS}, NULL), 0);
    CHECK(clock_now() - start >= 30 * MS);
    CHECK_EQ(sleep(0), 0);
    CHECK_EQ(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &(struct timespec){1, 0}, NULL), 0);
    CHECK_FAILS(nanosleep(&(struct timespec){0, 1000 * MS}, NULL), EINVAL);
    CHECK_FAILS(nanosleep(&(struct timespec){-1, 0}, NULL), EINVAL);
}

TEST(environment_changes)
{
    CHECK_EQ(setenv("COLOUR", "red", 1), 0);
    CHECK_EQ(setenv("COLOUR", "ultramarine", 1), 0);
    CHECK_STR(getenv("COLOUR"), "ultramarine");
    CHECK(unsetenv("COLOUR") == 0 && !getenv("COLOUR"));
}

TEST(entropy_differs)
{
    char first[257] = {0}, second[257] = {0};

    CHECK(getentropy(first, 21) == 0 && getentropy(second, 21) == 0);
    CHECK(memcmp(first, second, 21) != 0 && first[21] == 0);
    CHECK_FAILS(getentropy(first, sizeof(first)), EIO);
}

TEST(a_lone_dash_is_an_operand)
{
    char *argv[] = {"program", "-", "-a", NULL};

    CHECK_EQ(getopt(3, argv, "a"), 'a');
    CHECK_EQ(getopt(3, argv, "a"), -1);
    CHECK_STR(argv[optind], "-");
}

TEST(process_basics)
{
    CHECK_EQ(getpid(), own_info().pid);
    CHECK_EQ(sysconf(_SC_PAGESIZE), 4096);
}

TEST(a_start_block_has_an_exact_limit)
{
    static _Alignas(struct start_block) char buffer[1024];
    struct start_block *block = (struct start_block *)buffer;
    char *argv[] = {"program", "", NULL};
    long size = start_block_build(block, sizeof(buffer), "/", argv, NULL, NULL, 0);

    CHECK_EQ(size, sizeof(*block) + sizeof("/\0program\0"));
    CHECK_EQ(start_block_build(block, size, "/", argv, NULL, NULL, 0), size);
    CHECK_EQ(start_block_build(block, size - 1, "/", argv, NULL, NULL, 0), -E2BIG);
}
