/* libc on threads that come into a server by a call. The server is a second copy of this program.
 */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include <chcore/lock.h>
#include <chcore/process.h>
#include <chcore/service.h>

#include "support.h"

#define SERVER "libc-handlers"

enum {
    USE_LIBC,
    CONVERT,
    WAIT_FOR_EVER,
    WAIT_STATE,
    KEEP_VALUE,
    VALUES_DESTROYED,
};

static struct lock lock;
static struct event never;
static long wait_state; /* 1 while waiting, and then the wait's result */
static pthread_key_t key, owning_key;
static long destroyed; /* the sum of the values */

static void destroy_value(void *value)
{
    /* The thread's other values are still to be seen. */
    if (pthread_getspecific(key) == value && !pthread_getspecific(owning_key))
        __atomic_add_fetch(&destroyed, (long)value, __ATOMIC_RELAXED);
}

/* Gives the value that the thread had before. */
static long keep_value(void *value)
{
    void *before = pthread_getspecific(owning_key);

    return pthread_setspecific(key, value) || pthread_setspecific(owning_key, value) ? -1
                                                                                     : (long)before;
}

/* Gives 0, or the number of the step that went wrong. */
static long use_libc(int mark)
{
    char *text = NULL;

    if (errno != 0 || pthread_getspecific(key))
        return 1;
    if (asprintf(&text, "%.1f", mark + 0.5) < 0)
        return 2;
    pthread_t self = pthread_self();
    pthread_setspecific(key, text);
    errno = mark;
    usleep(1000);

    bool kept = errno == mark && pthread_getspecific(key) == text && pthread_self() == self &&
                strtod(text, NULL) == mark + 0.5;
    free(text);
    return kept ? 0 : 3;
}

static long handler(uint64_t operation, uint64_t mark, uint64_t w2, uint64_t w3, badge_t badge)
{
    (void)w2;
    (void)w3;
    (void)badge;
    if (operation == USE_LIBC)
        return use_libc((int)mark);
    if (operation == CONVERT)
        return snprintf(NULL, 0, "%.0f", strtod("1.2345678901234567890123e300", NULL));
    if (operation == KEEP_VALUE)
        return keep_value((void *)mark);
    if (operation == VALUES_DESTROYED)
        return __atomic_load_n(&destroyed, __ATOMIC_RELAXED);
    lock_acquire(&lock);
    if (operation == WAIT_FOR_EVER) {
        wait_state = 1;
        wait_state = event_wait(&never, &lock, DEADLINE_NEVER);
    }
    long state = wait_state;
    lock_release(&lock);
    return state;
}

void serve_handlers(void)
{
    if (pthread_key_create(&key, NULL) != 0 ||
        pthread_key_create(&owning_key, destroy_value) != 0 ||
        service_register(SERVER, handler, 0, NULL) < 0)
        exit(1);
    pthread_exit(NULL);
}

static ipc_struct_t connection;

static long start_server(enum placement placement)
{
    char *argv[] = {"libc", SERVER_OPTION, NULL};
    struct spawn_options options = {.program = "libc", .argv = argv, .placement = placement};
    long pid = process_spawn(&options, NULL);

    CHECK(pid > 0);
    return CHECK_EQ(service_connect(&connection, SERVER, 0), 0) ? pid : -1;
}

static void stop_server(long pid)
{
    ipc_close_connection(&connection);
    CHECK(process_kill_pid(pid, SIGKILL, 0, NULL) >= 0);
    CHECK_EQ(process_wait(pid, DEADLINE_NEVER, NULL), pid);
}

static void *call_use_libc(void *mark)
{
    CHECK_EQ(ipc_call_words(&connection, USE_LIBC, (uintptr_t)mark, 0, 0), 0);
    CHECK_EQ(errno, 0);
    return NULL;
}

/* The second team reuses the first one's thread indices, and must find them clean. */
TEST(handler_threads_have_their_own_state)
{
    for (int placement = PLACEMENT_USER; placement <= PLACEMENT_KERNEL; placement++) {
        long pid = start_server(placement);
        REQUIRE(pid > 0);
        run_team(call_use_libc);
        run_team(call_use_libc);
        stop_server(pid);
    }
}

static void *call_keep_value(void *mark)
{
    CHECK_EQ(ipc_call_words(&connection, KEEP_VALUE, 1000, 0, 0), 0);
    CHECK_EQ(ipc_call_words(&connection, KEEP_VALUE, (uintptr_t)mark, 0, 0), 1000);
    return NULL;
}

static long destroyed_on_reaching(long sum)
{
    deadline_t deadline = deadline_after(20000 * MS);

    while (ipc_call_words(&connection, VALUES_DESTROYED, 0, 0, 0) < sum && clock_now() < deadline)
        usleep(1000);
    return ipc_call_words(&connection, VALUES_DESTROYED, 0, 0, 0);
}

TEST(a_visitors_values_are_destroyed_once_when_it_ends)
{
    const long team_sum = TEAM * (TEAM + 1) / 2;

    for (int placement = PLACEMENT_USER; placement <= PLACEMENT_KERNEL; placement++) {
        long pid = start_server(placement);
        REQUIRE(pid > 0);
        run_team(call_keep_value);
        CHECK_EQ(destroyed_on_reaching(team_sum), team_sum);

        call_keep_value((void *)500); /* This thread lives on, and so must its value. */
        for (int i = 0; i < 20; i++)
            join_thread(start_thread(call_keep_value, (void *)1));
        CHECK_EQ(destroyed_on_reaching(team_sum + 20), team_sum + 20);
        CHECK_EQ(ipc_call_words(&connection, KEEP_VALUE, 0, 0, 0), 500);
        stop_server(pid);
    }
}

static void *call_convert(void *unused)
{
    CHECK_EQ(ipc_call_words(&connection, CONVERT, 0, 0, 0), 301);
    return unused;
}

static uint64_t memory_after_visitors(long pid, int visitors)
{
    struct process_entry entry = {0};

    while (visitors--)
        join_thread(start_thread(call_convert, NULL));
    CHECK_EQ(process_describe(pid, &entry), 0);
    return entry.info.resident_bytes;
}

TEST(threads_that_have_left_keep_no_big_integers)
{
    long pid = start_server(PLACEMENT_USER);

    REQUIRE(pid > 0);
    uint64_t before = memory_after_visitors(pid, 4);
    CHECK_EQ(memory_after_visitors(pid, 60), before);
    stop_server(pid);
}

static void *call_wait(void *through)
{
    ipc_call_words(through, WAIT_FOR_EVER, 0, 0, 0);
    return NULL;
}

TEST(an_event_wait_is_cancelled_and_the_lock_is_released)
{
    ipc_struct_t doomed;
    long pid = start_server(PLACEMENT_USER);

    REQUIRE(pid > 0 && service_connect(&doomed, SERVER, 0) == 0);
    pthread_t waiter = start_thread(call_wait, &doomed);
    while (ipc_call_words(&connection, WAIT_STATE, 0, 0, 0) == 0)
        sched_yield();
    ipc_close_connection(&doomed);
    join_thread(waiter);
    CHECK_EQ(ipc_call_words(&connection, WAIT_STATE, 0, 0, 0), -ECANCELED);
    stop_server(pid);
}
