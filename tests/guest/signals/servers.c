/* A signal that comes while the thread is inside a server. */
#include <chcore/lock.h>
#include <chcore/process.h>
#include <chcore/service.h>

#include "support.h"

#define NAME "signalled"
#define WAIT_NS (30 * MS)

enum {
    WAIT_PLAINLY,
    WAIT_INTERRUPTIBLY,
    READ_A_PIPE,
};

static int ends[2];

static void *write_later(void *unused)
{
    usleep(WAIT_NS / 1000);
    write(ends[1], "x", 1);
    return unused;
}

static long serve(uint64_t operation, uint64_t b __unused, uint64_t c __unused, uint64_t d __unused,
                  badge_t badge __unused)
{
    struct lock lock = {LOCK_HELD};
    struct event event = {0};
    char byte;

    if (operation == WAIT_PLAINLY)
        return usys_sleep(deadline_after(WAIT_NS));
    if (operation == WAIT_INTERRUPTIBLY)
        return event_wait_interruptibly(&event, &lock, DEADLINE_NEVER);
    pthread_detach(start_thread(write_later, NULL));
    return read(ends[0], &byte, 1);
}

ROLE(serve)
{
    if (pipe(ends) < 0 || service_register(NAME, serve, 0, NULL) < 0)
        return 1;
    return pause();
}

static _Thread_local int own_variable;
static uintptr_t own_area;

static void check_home(int number, siginfo_t *info, void *context)
{
    CHECK(thread_area() == own_area && own_variable == 5);
    note(number, info, context);
}

static void call_with_a_signal(const ipc_struct_t *server, uint64_t operation, long wanted)
{
    handle(SIGALRM, check_home, 0);
    tick(true);
    int before = noted;
    long result = ipc_call_words(server, operation, 0, 0, 0);
    int after = noted;
    tick(false);
    CHECK_EQ(result, wanted);
    CHECK(after > before); /* by the first instruction after the call */
    CHECK(after - before < 10);
}

TEST(a_signal_waits_for_the_return_unless_the_server_allows_otherwise)
{
    pid_t pid = start_role("serve");
    ipc_struct_t server;

    own_variable = 5;
    own_area = thread_area();
    REQUIRE(service_await(NAME) == 0 && service_connect(&server, NAME, 0) == 0);
    for (int placement = 0; placement < PLACEMENT_COUNT; placement++) {
        process_migrate_pid((uint32_t)pid, (enum placement)placement, NULL, NULL);
        call_with_a_signal(&server, WAIT_PLAINLY, 0);
        call_with_a_signal(&server, WAIT_INTERRUPTIBLY, -EINTR);
        call_with_a_signal(&server, READ_A_PIPE, 1);
    }
    ipc_close_connection(&server);
    CHECK(kill(pid, SIGKILL) == 0 && end_of(pid) == SIGKILL);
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
