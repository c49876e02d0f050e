#include <fcntl.h>
#include <poll.h>

#include "support.h"

static char trail[16];
static pthread_key_t key;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void note(void *text)
{
    strlcat(trail, text, sizeof(trail));
}

/* Runs the thread, which must end by cancellation and leave this trail. */
static void expect(void *(*function)(void *), void *argument, const char *wanted)
{
    trail[0] = '\0';
    CHECK(join_thread(start_thread(function, argument)) == PTHREAD_CANCELED);
    CHECK_STR(trail, wanted);
}

static void note_after_a_point(void *text)
{
    pthread_testcancel();
    note(text);
}

static void *unwind(void *unused __unused)
{
    pthread_setspecific(key, "k");
    pthread_cleanup_push(note_after_a_point, "o");
    pthread_cleanup_push(note, "never");
    pthread_cleanup_pop(0);
    pthread_cleanup_push(note, "i");
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pthread_cancel(pthread_self());
    pthread_testcancel();
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    note("1");
    pthread_testcancel();
    pthread_cleanup_pop(0);
    pthread_cleanup_pop(0);
    return NULL;
}

TEST(handlers_run_from_the_inside_out_and_then_destructors)
{
    CHECK_EQ(pthread_key_create(&key, note), 0);
    expect(unwind, NULL, "1iok");
}

enum {
    POINTS = 9
};

static void *reach_a_point(void *which)
{
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    sem_t semaphore;

    sem_init(&semaphore, 0, 1);
    pthread_cancel(pthread_self());
    switch ((uintptr_t)which) {
    case 0:
        return (void *)(read(-1, NULL, 0) + 1);
    case 1:
        return (void *)(write(STDOUT_FILENO, "", 0) + 1);
    case 2:
        return (void *)(long)open("/dev/null", O_RDONLY);
    case 3:
        return (void *)(long)sleep(0);
    case 4:
        return (void *)(long)poll(NULL, 0, 0);
    case 5:
        return (void *)(long)sem_wait(&semaphore);
    case 6:
        return (void *)(fcntl(-1, F_SETLKW, NULL) + 1L);
    case 7:
        return (void *)(long)pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    default:
        pthread_mutex_lock(&mutex);
        return (void *)(long)pthread_cond_timedwait(&condition, &mutex, &(struct timespec){0});
    }
}

TEST(each_kind_of_point_acts)
{
    for (uintptr_t which = 0; which < POINTS; which++)
        expect(reach_a_point, (void *)which, "");
    CHECK_EQ(pthread_mutex_unlock(&mutex), 0); /* the wait left it locked, for the handlers */
}

static void *use_a_stream(void *stream)
{
    pthread_cancel(pthread_self());
    CHECK(fputs("text", stream) >= 0 && fflush(stream) == 0);
    CHECK(fcntl(fileno(stream), F_GETFD) >= 0);
    note("done");
    pthread_testcancel();
    return NULL;
}

TEST(a_thread_is_not_cancelled_inside_the_library)
{
    FILE *stream = fopen("/dev/null", "w");

    REQUIRE(stream);
    expect(use_a_stream, stream, "done");
    REQUIRE(ftrylockfile(stream) == 0);
    funlockfile(stream);
    fclose(stream);
}

static void *await_semaphore(void *semaphore)
{
    sem_wait(semaphore);
    return semaphore;
}

static void *await_thread(void *thread)
{
    return join_thread(thread);
}

TEST(a_cancelled_join_leaves_its_thread_joinable)
{
    sem_t semaphore;

    sem_init(&semaphore, 0, 0);
    pthread_t sleeper = start_thread(await_semaphore, &semaphore);
    pthread_t joiner = start_thread(await_thread, sleeper);
    pause_briefly();
    CHECK_EQ(pthread_cancel(joiner), 0);
    CHECK(join_thread(joiner) == PTHREAD_CANCELED);
    sem_post(&semaphore);
    CHECK(join_thread(sleeper) == &semaphore);
    CHECK_EQ(pthread_cancel(sleeper), ESRCH);
    CHECK_EQ(pthread_join(sleeper, NULL), ESRCH);
    CHECK_EQ(pthread_detach(sleeper), ESRCH);
}

static void initialize(void)
{
    pthread_testcancel();
    note("ran");
}

static void *cancel_in_once(void *once)
{
    pthread_cancel(pthread_self());
    pthread_once(once, initialize);
    return NULL;
}

TEST(a_cancelled_once_is_run_by_the_next_caller)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    expect(cancel_in_once, &once, "");
    pthread_once(&once, initialize);
    CHECK_STR(trail, "ran");
}
