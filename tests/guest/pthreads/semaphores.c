#include <dirent.h>
#include <limits.h>
#include <sys/wait.h>

#include "support.h"

#define ROUNDS 50

static sem_t *items;

static void *post_or_wait(void *number)
{
    for (int i = 0; i < ROUNDS; i++)
        CHECK_EQ((uintptr_t)number <= TEAM / 2 ? sem_wait(items) : sem_post(items), 0);
    return NULL;
}

static int value_of(sem_t *semaphore)
{
    int value = -1;

    CHECK_EQ(sem_getvalue(semaphore, &value), 0);
    return value;
}

/* It starts at 1. */
static void check_counting(sem_t *semaphore)
{
    struct timespec until = soon(), invalid = {0, -1};

    CHECK_EQ(sem_timedwait(semaphore, &invalid), 0);
    CHECK_FAILS(sem_timedwait(semaphore, &invalid), EINVAL);
    CHECK_FAILS(sem_trywait(semaphore), EAGAIN);
    CHECK_FAILS(sem_timedwait(semaphore, &until), ETIMEDOUT);
    items = semaphore;
    run_team(post_or_wait);
    CHECK_EQ(value_of(semaphore), 0);
}

TEST(an_unnamed_semaphore_counts)
{
    sem_t semaphore;

    CHECK_FAILS(sem_init(&semaphore, 0, SEM_VALUE_MAX + 1U), EINVAL);
    CHECK_EQ(sem_init(&semaphore, 0, SEM_VALUE_MAX), 0);
    CHECK_FAILS(sem_post(&semaphore), EOVERFLOW);
    CHECK_EQ(sem_init(&semaphore, 0, 1), 0);
    check_counting(&semaphore);
    CHECK_FAILS(sem_close(&semaphore), EINVAL);
    CHECK_EQ(sem_destroy(&semaphore), 0);
}

TEST(a_named_semaphore_counts_after_its_name_has_gone)
{
    sem_t *semaphore = sem_open("/counted", O_CREAT | O_EXCL, 0600, 1);

    REQUIRE(semaphore != SEM_FAILED);
    CHECK(sem_open("/counted", O_CREAT | O_EXCL, 0600, 1) == SEM_FAILED && errno == EEXIST);
    CHECK(sem_open("/counted", O_CREAT, 0600, 9) == semaphore);
    CHECK_EQ(sem_close(semaphore), 0);
    CHECK_EQ(sem_unlink("/counted"), 0);
    CHECK_FAILS(sem_unlink("/counted"), ENOENT);
    CHECK(sem_open("/counted", 0) == SEM_FAILED && errno == ENOENT);

    sem_t *successor = sem_open("/counted", O_CREAT, 0600, SEM_VALUE_MAX);
    REQUIRE(successor != SEM_FAILED && successor != semaphore);
    CHECK_FAILS(sem_post(successor), EOVERFLOW);
    check_counting(semaphore);
    CHECK_EQ(sem_close(semaphore) | sem_close(successor) | sem_unlink("/counted"), 0);
}

TEST(a_named_semaphore_is_shared_and_keeps_its_value_while_closed)
{
    sem_t *semaphore = sem_open(SEMAPHORE_NAME, O_CREAT, 0600, 0);
    int status = -1;

    REQUIRE(semaphore != SEM_FAILED);
    pid_t child = start_role(POST_ROLE);
    CHECK_EQ(sem_wait(semaphore), 0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK_EQ(sem_close(semaphore), 0);
    CHECK(waitpid(start_role(POST_ROLE), &status, 0) > 0 && status == 0);
    semaphore = sem_open(SEMAPHORE_NAME, 0);
    REQUIRE(semaphore != SEM_FAILED);
    CHECK_EQ(value_of(semaphore), 1);
    CHECK_EQ(sem_close(semaphore) | sem_unlink(SEMAPHORE_NAME), 0);
}

static int is_of_a_semaphore(const struct dirent *entry)
{
    return strstr(entry->d_name, "sem") != NULL;
}

TEST(a_bad_name_is_refused_and_nothing_is_left_behind)
{
    char name[NAME_MAX + 1] = {[0 ... NAME_MAX - 1] = 'n'};
    struct dirent **found = NULL;

    CHECK(sem_open(name, O_CREAT, 0600, 0) == SEM_FAILED && errno == ENAMETOOLONG);
    CHECK(sem_open("/../etc", O_CREAT, 0600, 0) == SEM_FAILED && errno == EINVAL);
    CHECK(sem_open("/", O_CREAT, 0600, 0) == SEM_FAILED && errno == EINVAL);
    CHECK(sem_open("/big", O_CREAT, 0600, SEM_VALUE_MAX + 1U) == SEM_FAILED && errno == EINVAL);
    CHECK_EQ(scandir("/tmp", &found, is_of_a_semaphore, NULL), 0);
}
