/* A signal or a cancellation that comes while the thread is inside a server. */
#include <chcore/lock.h>
#include <chcore/process.h>
#include <chcore/service.h>

#include "support.h"

#define NAME "signalled"
#define CHANCE_US 10000 /* for a handler to run too early */

enum {
    /* These three wait, for RELEASE if for nothing else. */
    WAIT_PLAINLY,
    WAIT_INTERRUPTIBLY,
    READ_A_PIPE,
    AWAIT_A_WAITER,
    RELEASE,
};

static int ends[2];
static cap_t arrived, released;

static long serve(uint64_t operation, uint64_t waited, uint64_t c __unused, uint64_t d __unused,
                  badge_t badge __unused)
{
    struct lock lock = {LOCK_HELD};
    struct event event = {0};
    char byte;

    if (operation == AWAIT_A_WAITER)
        return usys_notification_wait(arrived, DEADLINE_NEVER);
    if (operation == RELEASE)
        return waited == READ_A_PIPE ? write(ends[1], "x", 1) - 1 : usys_notify(released);
    usys_notify(arrived);
    if (operation == WAIT_PLAINLY)
        return usys_notification_wait(released, DEADLINE_NEVER);
    if (operation == WAIT_INTERRUPTIBLY)
        return event_wait_interruptibly(&event, &lock, DEADLINE_NEVER);
    return read(ends[0], &byte, 1);
}

ROLE(serve)
{
    arrived = (cap_t)usys_notification_create();
    released = (cap_t)usys_notification_create();
    if (pipe(ends) < 0 || service_register(NAME, serve, 0, NULL) < 0)
        return 1;
    return pause();
}

static ipc_struct_t server;
static _Thread_local int own_variable;
static uintptr_t own_area;
static long call_result;
static int noted_at_return;

static void note_at_home(void *unused __unused)
{
    CHECK(thread_area() == own_area && own_variable == 5);
    noted++;
}

static void handle_at_home(int number __unused, siginfo_t *info __unused, void *context __unused)
{
    note_at_home(NULL);
}

static void *call_server(void *operation)
{
    own_variable = 5;
    own_area = thread_area();
    pthread_cleanup_push(note_at_home, NULL);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    long result = ipc_call_words(&server, (uintptr_t)operation, 0, 0, 0);
    noted_at_return = noted;
    call_result = result;
    pthread_cleanup_pop(false);
    return NULL;
}

/* Gives what the thread has ended with. */
static void *disturb_call(uintptr_t operation, bool cancels)
{
    noted = noted_at_return = 0;
    pthread_t thread = start_thread(call_server, (void *)operation);
    CHECK_EQ(ipc_call_words(&server, AWAIT_A_WAITER, 0, 0, 0), 0);
    CHECK_EQ(cancels ? pthread_cancel(thread) : pthread_kill(thread, SIGUSR1), 0);
    if (operation != WAIT_INTERRUPTIBLY) {
        usleep(CHANCE_US);
        CHECK_EQ(noted, 0);
        CHECK_EQ(ipc_call_words(&server, RELEASE, operation, 0, 0), 0);
    }
    return join_thread(thread);
}

static void in_each_placement_of_a_server(void (*check)(void))
{
    pid_t pid = start_role("serve");

    REQUIRE(service_await(NAME) == 0 && service_connect(&server, NAME, 0) == 0);
    for (int placement = 0; placement < PLACEMENT_COUNT; placement++) {
        process_migrate_pid((uint32_t)pid, (enum placement)placement, NULL, NULL);
        check();
    }
    ipc_close_connection(&server);
    CHECK(kill(pid, SIGKILL) == 0 && end_of(pid) == SIGKILL);
}

static void signal_each_wait(void)
{
    static const long wanted[] = {
        [WAIT_PLAINLY] = 0, [WAIT_INTERRUPTIBLY] = -EINTR, [READ_A_PIPE] = 1};

    for (uintptr_t operation = WAIT_PLAINLY; operation <= READ_A_PIPE; operation++) {
        disturb_call(operation, false);
        CHECK_EQ(call_result, wanted[operation]);
        CHECK_EQ(noted_at_return, 1); /* by the first instruction after the call */
    }
}

TEST(a_signal_waits_for_the_return_unless_the_server_allows_otherwise)
{
    handle(SIGUSR1, handle_at_home, 0);
    in_each_placement_of_a_server(signal_each_wait);
}

static void cancel_each_wait(void)
{
    for (uintptr_t operation = WAIT_PLAINLY; operation <= READ_A_PIPE; operation++)
        CHECK(disturb_call(operation, true) == PTHREAD_CANCELED && noted == 1);
}

TEST(a_cancellation_waits_for_the_return_too)
{
    in_each_placement_of_a_server(cancel_each_wait);
}

TEST(no_thread_of_another_process_can_be_interrupted)
{
    uint32_t own = thread_index();
    int interrupted = 0;
    pid_t pid = start_role("serve");

    REQUIRE(service_await(NAME) == 0);
    for (uint32_t index = 0; index <= MAX_THREADS; index++)
        interrupted += index != own && usys_upcall_raise(index) != -ESRCH;
    CHECK_EQ(interrupted, 0);
    CHECK_EQ(usys_upcall_accept((uintptr_t)&own), -EFAULT);
    CHECK_EQ(usys_upcall_return(NULL), -EFAULT);
    CHECK_EQ(usys_cap_group_stop(CAP_SELF, true), -EACCES);
    CHECK(kill(pid, SIGKILL) == 0 && end_of(pid) == SIGKILL);
}
