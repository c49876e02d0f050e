/*
 * Handlers and threads on the program's own memory. This is a program to itself, because calling
 * either function changes how all of a program finds its threads' state.
 */
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <chcore/process.h>
#include <chcore/service.h>

#include "../libc/support.h"

#define NAME "stacks"
#define SMALL_BYTES (2UL * PAGE_BYTES)
#define STACK_BYTES 65536

static char alternate[SIGSTKSZ];
static _Alignas(16) char stacks[TEAM][STACK_BYTES];
static sigjmp_buf way_out;
static volatile int handled;

#define IS_ON(memory, size) ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)(memory) < (size))

static void handle(int number, void (*function)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = function, .sa_flags = flags | SA_SIGINFO};

    handled = 0;
    CHECK_EQ(sigaction(number, &action, NULL), 0);
}

static void use_alternate(void *memory, size_t size)
{
    CHECK_EQ(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = size}, NULL), 0);
}

/* Between them these need errno, the thread's record, its buffers, the heap and procmgr. */
static void use_the_library(void)
{
    char *text = NULL, got[8] = "";
    int ends[2], status = -1;

    REQUIRE(pipe(ends) == 0);
    CHECK_FAILS(close(-1), EBADF);
    pid_t child = fork();
    if (child == 0)
        _exit(asprintf(&text, "%.1f", 2.5) != 3 || write(ends[1], text, 3) != 3);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    close(ends[1]);
    CHECK_EQ(read(ends[0], got, sizeof(got)), 3);
    CHECK_STR(got, "2.5");
    close(ends[0]);
}

static void work_on_alternate(int number __unused, siginfo_t *info __unused, void *context __unused)
{
    stack_t now;

    CHECK(IS_ON(alternate, sizeof(alternate)));
    CHECK(sigaltstack(NULL, &now) == 0 && now.ss_flags == SS_ONSTACK && now.ss_sp == alternate);
    CHECK_FAILS(sigaltstack(&now, NULL), EPERM);
    use_the_library();
    handled++;
}

static void work_elsewhere(int number __unused, siginfo_t *info __unused, void *context __unused)
{
    handled += !IS_ON(alternate, sizeof(alternate));
}

TEST(a_handler_runs_on_the_memory_given)
{
    stack_t now;

    use_alternate(alternate, sizeof(alternate));
    handle(SIGALRM, work_on_alternate, SA_ONSTACK);
    handle(SIGUSR1, work_elsewhere, 0);
    raise(SIGALRM);
    raise(SIGUSR1);
    ualarm(1000, 0);
    while (handled < 3)
        continue;
    CHECK(sigaltstack(NULL, &now) == 0 && now.ss_flags == 0);
    handle(SIGUSR1, work_elsewhere, SA_ONSTACK);
    CHECK_EQ(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL), 0);
    raise(SIGUSR1);
    CHECK_EQ(handled, 1);
}

static int overflow(volatile const char *above) /* NOLINT(misc-no-recursion) */
{
    volatile char room[200000] = {0};

    return handled >= 0 ? overflow(room) + *above : 0;
}

static void count(int number __unused, siginfo_t *info __unused, void *context __unused)
{
    handled++;
}

/* The trap leaves the kernel too little room here, so its frame goes where the first one did. */
static void trap_and_leave(int number __unused, siginfo_t *info, void *context)
{
    siginfo_t before = *info;
    greg_t place = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

    __asm__ volatile("int3" : : : "memory");
    CHECK(info->si_signo == SIGSEGV && info->si_addr == before.si_addr);
    CHECK_EQ(((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP], place);
    siglongjmp(way_out, 1);
}

TEST(an_overflow_is_handled_on_a_small_stack_and_its_handler_can_be_interrupted)
{
    char *guard = mmap(NULL, PAGE_BYTES + SMALL_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);

    REQUIRE(mprotect(guard + PAGE_BYTES, SMALL_BYTES, PROT_READ | PROT_WRITE) == 0);
    use_alternate(guard + PAGE_BYTES, SMALL_BYTES);
    handle(SIGSEGV, trap_and_leave, SA_ONSTACK);
    handle(SIGTRAP, count, SA_ONSTACK);
    if (!sigsetjmp(way_out, true))
        overflow("");
    if (!sigsetjmp(way_out, true))
        overflow("");
    CHECK_EQ(handled, 2);
    signal(SIGSEGV, SIG_DFL);
}

static pthread_t start_on(void *stack, size_t size, void *(*function)(void *))
{
    pthread_attr_t attributes;
    pthread_t thread = NULL;

    pthread_attr_init(&attributes);
    CHECK_EQ(pthread_attr_setstack(&attributes, stack, size), 0);
    CHECK_EQ(pthread_create(&thread, &attributes, function, stack), 0);
    return thread;
}

static pthread_barrier_t all_there;
static pthread_key_t key;

static void *keep_own_state(void *stack)
{
    pthread_attr_t attributes;
    void *address = NULL;
    size_t size = 0;

    CHECK(IS_ON(stack, STACK_BYTES));
    CHECK_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
    pthread_attr_getstack(&attributes, &address, &size);
    CHECK(address == stack && size == STACK_BYTES);
    pthread_setspecific(key, stack);
    pthread_barrier_wait(&all_there);
    if (stack == stacks[0])
        use_the_library();
    CHECK(pthread_getspecific(key) == stack);
    return pthread_self();
}

TEST(threads_run_on_the_memory_given)
{
    pthread_t threads[TEAM];

    REQUIRE(pthread_key_create(&key, NULL) == 0);
    pthread_barrier_init(&all_there, NULL, TEAM);
    for (int i = 0; i < TEAM; i++)
        threads[i] = start_on(stacks[i], STACK_BYTES, keep_own_state);
    for (int i = 0; i < TEAM; i++)
        CHECK(join_thread(threads[i]) == threads[i]);
}

static void *call_what_needs_room(void *stack __unused)
{
    static char bytes[60000];
    struct iovec parts[] = {{bytes, 1}, {bytes + 1, sizeof(bytes) - 1}};
    int ends[2], status = -1;
    pid_t child = -1;

    CHECK_EQ(pipe(ends), 0);
    CHECK_EQ(writev(ends[1], parts, 2), sizeof(bytes));
    CHECK_EQ(readv(ends[0], parts, 2), sizeof(bytes));
    CHECK_EQ(close(ends[0]) | close(ends[1]), 0);
    CHECK_EQ(posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ), 0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    child = fork();
    if (child == 0)
        _exit(execlp("true", "true", NULL));
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    return NULL;
}

TEST(the_library_fits_in_the_least_stack)
{
    char *guard = mmap(NULL, 2UL * STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    char *stack = guard + STACK_BYTES;

    REQUIRE(mprotect(stack, PTHREAD_STACK_MIN, PROT_READ | PROT_WRITE) == 0);
    join_thread(start_on(stack, PTHREAD_STACK_MIN, call_what_needs_room));
}

static long serve(uint64_t a __unused, uint64_t b __unused, uint64_t c __unused,
                  uint64_t d __unused, badge_t badge __unused)
{
    usleep(2000);
    return close(-1) < 0 ? errno : 0;
}

static void *call_for_ever(void *stack __unused)
{
    ipc_struct_t server;

    CHECK_EQ(service_connect(&server, NAME, 0), 0);
    do
        pthread_testcancel();
    while (CHECK_EQ(ipc_call_words(&server, 0, 0, 0, 0), EBADF));
    return NULL;
}

static void count_on_own_stack(int number __unused, siginfo_t *info __unused,
                               void *context __unused)
{
    CHECK(IS_ON(stacks[0], STACK_BYTES));
    handled++;
}

TEST(such_a_thread_takes_signals_during_calls_and_can_be_cancelled)
{
    struct spawn_options options = {.program = NAME, .argv = (char *[]){NAME, SERVER_OPTION, NULL}};
    pid_t server = (pid_t)process_spawn(&options, NULL);

    REQUIRE(server > 0 && service_await(NAME) == 0);
    handle(SIGUSR1, count_on_own_stack, 0);
    pthread_t thread = start_on(stacks[0], STACK_BYTES, call_for_ever);
    for (int placement = 0; placement < PLACEMENT_COUNT; placement++) {
        process_migrate_pid((uint32_t)server, (enum placement)placement, NULL, NULL);
        usleep(3000);
        CHECK_EQ(pthread_kill(thread, SIGUSR1), 0);
        while (handled <= placement)
            usleep(1000);
    }
    CHECK(pthread_cancel(thread) == 0 && join_thread(thread) == PTHREAD_CANCELED);
    CHECK(kill(server, SIGKILL) == 0 && waitpid(server, NULL, 0) == server);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], SERVER_OPTION) == 0)
        return service_register(NAME, serve, 0, NULL) < 0 ? 1 : pause();
    return run_tests(argc, argv);
}
