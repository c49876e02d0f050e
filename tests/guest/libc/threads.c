#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "support.h"

static void *identity(void *argument)
{
    return argument;
}

static void *exit_with_self(void *unused)
{
    (void)unused;
    pthread_exit(pthread_self());
}

TEST(join_gives_the_result)
{
    pthread_t thread = start_thread(exit_with_self, NULL);

    CHECK(!pthread_equal(thread, pthread_self()));
    CHECK(join_thread(thread) == thread);
    CHECK_EQ(pthread_join(pthread_self(), NULL), EDEADLK);
}

static void *convert_a_fraction(void *argument)
{
    char text[40];

    snprintf(text, sizeof(text), "%.25e", 1e-300);
    CHECK(strtod(text, NULL) == 1e-300);
    return argument;
}

static uint64_t settled_resident_bytes(void)
{
    while (own_info().threads > 1)
        sched_yield();
    return own_info().resident_bytes;
}

/* More threads than a process has capabilities, so a leak of either kind shows. */
TEST(ended_threads_leave_nothing_behind)
{
    pthread_attr_t detached;
    uint64_t before = 0;

    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    for (uintptr_t i = 0; i < MAX_CAPS + 10; i++) {
        pthread_t thread = NULL;
        REQUIRE(pthread_create(&thread, i % 2 ? &detached : NULL, identity, NULL) == 0);
        if (i % 2 == 0)
            CHECK_EQ(pthread_detach(thread), 0);
        REQUIRE(join_thread(start_thread(convert_a_fraction, (void *)i)) == (void *)i);
        if (i == 0)
            before = settled_resident_bytes();
    }
    CHECK(settled_resident_bytes() < before + MIB / 32);
}

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void *pass_gate(void *unused)
{
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
    return unused;
}

TEST(too_many_threads_give_eagain)
{
    pthread_t threads[MAX_THREADS_PER_PROCESS];
    int count = 0;
    int error = 0;

    pthread_mutex_lock(&gate);
    while (count < MAX_THREADS_PER_PROCESS && !error) {
        error = pthread_create(&threads[count], NULL, pass_gate, NULL);
        count += !error;
    }
    pthread_mutex_unlock(&gate);
    CHECK_EQ(error, EAGAIN);
    while (count)
        join_thread(threads[--count]);
}

static void *keep_own_errno(void *argument)
{
    CHECK_EQ(errno, 0);
    errno = (int)(uintptr_t)argument;
    sched_yield();
    CHECK_EQ(errno, (uintptr_t)argument);
    CHECK(!fopen("/missing", "r"));
    sched_yield();
    CHECK_EQ(errno, ENOENT);
    return NULL;
}

TEST(errno_is_per_thread)
{
    errno = EXDEV;
    run_team(keep_own_errno);
    CHECK_EQ(errno, EXDEV);
}

static struct {
    char text[TEAM * 20 * 6];
    size_t length;
    FILE *stream;
} sink;

/* Yields in the middle of stdio, which only the stream's lock makes safe. */
static ssize_t write_slowly(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    for (size_t i = 0; i < size && sink.length < sizeof(sink.text); i++) {
        sink.text[sink.length++] = bytes[i];
        sched_yield();
    }
    return (ssize_t)size;
}

static void *print_lines(void *argument)
{
    for (int i = 0; i < 20; i++)
        fprintf(sink.stream, "%d\n", 11111 * (int)(uintptr_t)argument);
    return NULL;
}

TEST(a_stream_is_locked)
{
    sink.stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_slowly});
    REQUIRE(sink.stream);
    setvbuf(sink.stream, NULL, _IOLBF, 64);
    run_team(print_lines);
    fclose(sink.stream);
    CHECK_EQ(sink.length, sizeof(sink.text));
    for (const char *line = sink.text; line < sink.text + sink.length; line += 6)
        REQUIRE(memcmp(line, line + 1, 4) == 0 && line[5] == '\n');
}

static void *try_stdout(void *unused)
{
    CHECK(ftrylockfile(stdout) != 0);
    return unused;
}

TEST(flockfile_nests_and_excludes)
{
    flockfile(stdout);
    CHECK_EQ(ftrylockfile(stdout), 0);
    funlockfile(stdout);
    join_thread(start_thread(try_stdout, NULL));
    funlockfile(stdout);
}

static deadline_t churn_until;

static void *churn(void *argument)
{
    unsigned char *blocks[16] = {0};
    unsigned char mark = (unsigned char)(uintptr_t)argument;

    for (size_t i = 0; clock_now() < churn_until; i++) {
        unsigned char **block = &blocks[i * 7 % 16];
        CHECK(!*block || **block == mark);
        free(*block);
        *block = malloc(1 + i * 37 % 900);
        **block = mark;
    }
    for (int i = 0; i < 16; i++)
        free(blocks[i]);
    return NULL;
}

TEST(malloc_survives_preemption)
{
    churn_until = clock_now() + 300 * MS;
    run_team(churn);
}

static pthread_key_t key;
static uintptr_t destroyed;

static void destroy_value(void *value)
{
    __atomic_add_fetch(&destroyed, (uintptr_t)value, __ATOMIC_RELAXED);
}

static void *use_key(void *argument)
{
    CHECK(!pthread_getspecific(key));
    CHECK_EQ(pthread_setspecific(key, argument), 0);
    sched_yield();
    CHECK(pthread_getspecific(key) == argument);
    return NULL;
}

TEST(keys_are_per_thread_and_destroyed)
{
    REQUIRE(pthread_key_create(&key, destroy_value) == 0);
    pthread_setspecific(key, &key);
    run_team(use_key);
    CHECK_EQ(destroyed, TEAM * (TEAM + 1) / 2);
    CHECK_EQ(pthread_key_delete(key), 0);
    CHECK_EQ(pthread_setspecific(key, &key), EINVAL);
}

TEST(keys_run_out_and_start_empty)
{
    pthread_key_t keys[PTHREAD_KEYS_MAX + 1];

    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < PTHREAD_KEYS_MAX; i++) {
            REQUIRE(pthread_key_create(&keys[i], NULL) == 0);
            CHECK(!pthread_getspecific(keys[i]));
            pthread_setspecific(keys[i], &key);
        }
        CHECK_EQ(pthread_key_create(&keys[PTHREAD_KEYS_MAX], NULL), EAGAIN);
        for (int i = 0; i < PTHREAD_KEYS_MAX; i++)
            pthread_key_delete(keys[i]);
    }
}
