/* Handlers that interrupt a thread: in its own code, in the library, and in a wait. */
#include <fcntl.h>
#include <fenv.h>
#include <netinet/in.h>
#include <poll.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <syslog.h>

#include <chcore/process.h>

#include "support.h"

#define ROUNDS 20

static int ends[2];

static void spoil_registers(int number, siginfo_t *info, void *context)
{
    CHECK_EQ(fegetround(), FE_TONEAREST);
    fesetround(FE_DOWNWARD);
    errno = EDOM;
    __asm__ volatile("pcmpeqd %%xmm9, %%xmm9; mov $-1, %%r11" : : : "xmm9", "r11");
    note(number, info, context);
}

TEST(a_computation_goes_on_with_all_its_state)
{
    uint64_t vector, word, below;

    handle(SIGALRM, spoil_registers, 0);
    fesetround(FE_UPWARD);
    tick(true);
    errno = 0;
    __asm__ volatile("mov $77, %%r11; movq %%r11, %%xmm9; mov %%r11, -120(%%rsp)\n"
                     "1: cmpl %4, %3; jl 1b\n"
                     "movq %%xmm9, %0; mov %%r11, %1; mov -120(%%rsp), %2"
                     : "=r"(vector), "=r"(word), "=r"(below)
                     : "m"(noted), "i"(ROUNDS)
                     : "xmm9", "r11", "cc", "memory");
    CHECK(vector == 77 && word == 77 && below == 77 && errno == 0);
    CHECK(raise(SIGALRM) == 0 && fegetround() == FE_UPWARD);
    fesetround(FE_TONEAREST);
    tick(false);
    CHECK(last_thread == pthread_self());
}

/* A move that is refused is as good, since not every machine has every placement. */
static void move_house(int number, siginfo_t *info, void *context)
{
    process_migrate(NULL, (enum placement)(noted % PLACEMENT_COUNT), NULL, NULL);
    note(number, info, context);
}

ROLE(move_in_handlers)
{
    volatile double sum = 0;
    long count = 0;

    handle(SIGALRM, move_house, 0);
    tick(true);
    for (; noted < 3 * PLACEMENT_COUNT; count++)
        sum += 1;
    return sum != (double)count;
}

TEST(a_handler_returns_in_another_placement)
{
    CHECK_EQ(end_of(start_role("move_in_handlers")), 0);
}

static void use_the_library(int number, siginfo_t *info, void *context)
{
    char byte = 'h';

    CHECK_EQ(close(open("/dev/null", O_RDONLY)), 0);
    CHECK(write(ends[1], &byte, 1) == 1 && read(ends[0], &byte, 1) == 1 && byte == 'h');
    note(number, info, context);
}

/* The handler needs the heap, the table of descriptors and the buffer that is shared with `pipe`.
 */
TEST(a_handler_may_call_what_it_has_interrupted)
{
    char sent[2000], got[sizeof(sent)];
    int own[2];

    REQUIRE(pipe(ends) == 0 && pipe(own) == 0);
    FILE *stream = fdopen(own[1], "w");
    memset(sent, 's', sizeof(sent));
    handle(SIGALRM, use_the_library, SA_RESTART);
    tick(true);
    while (noted < 10 * ROUNDS) {
        CHECK(fwrite(sent, sizeof(sent), 1, stream) == 1 && fflush(stream) == 0);
        CHECK(read(own[0], got, sizeof(got)) == sizeof(got) && !memcmp(sent, got, sizeof(got)));
        for (int i = 0; i < 50; i++) {
            void *volatile block = malloc(100);
            free(block);
        }
    }
    tick(false);
    fclose(stream);
    CHECK(close(own[0]) == 0 && close(ends[0]) == 0 && close(ends[1]) == 0);
}

static void use_the_log(int number, siginfo_t *info, void *context)
{
    closelog();
    note(number, info, context);
}

/* The handler would wait for ever if it could start while the log's lock is held. */
TEST(a_handler_may_use_the_log)
{
    handle(SIGALRM, use_the_log, 0);
    tick(true);
    while (noted < ROUNDS)
        openlog("a name that is long enough for its copying to take most of the time", 0, LOG_USER);
    tick(false);
    closelog();
    CHECK(noted >= ROUNDS);
}

static int listening_socket(void)
{
    struct sockaddr_in any = {.sin_family = AF_INET};
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    CHECK(bind(fd, (struct sockaddr *)&any, sizeof(any)) == 0 && listen(fd, 1) == 0);
    return fd;
}

ROLE(idle)
{
    return pause();
}

TEST(each_kind_of_wait_ends_with_eintr)
{
    int listener = listening_socket(), epoll = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    struct timespec left = {.tv_sec = 100};
    pid_t child = start_role("idle");
    sem_t semaphore;
    char byte;

    REQUIRE(pipe(ends) == 0 && sem_init(&semaphore, 0, 0) == 0);
    CHECK_EQ(epoll_ctl(epoll, EPOLL_CTL_ADD, listener, &event), 0);
    struct pollfd fds[] = {{listener, POLLIN, 0}, {ends[0], POLLIN, 0}};
    handle(SIGALRM, note, 0);
    tick(true);
    CHECK_FAILS(read(ends[0], &byte, 1), EINTR);
    CHECK_FAILS(accept(listener, NULL, NULL), EINTR);
    CHECK_FAILS(waitpid(child, NULL, 0), EINTR);
    CHECK_FAILS(sem_wait(&semaphore), EINTR);

    handle(SIGALRM, note, SA_RESTART); /* which means nothing to these */
    CHECK_FAILS(poll(fds, 1, -1), EINTR);
    CHECK_FAILS(poll(fds + 1, 1, -1), EINTR);
    CHECK_FAILS(poll(fds, 2, -1), EINTR);
    CHECK_FAILS(epoll_wait(epoll, &event, 1, -1), EINTR);
    CHECK_FAILS(pause(), EINTR);
    CHECK_FAILS(nanosleep(&left, &left), EINTR);
    CHECK(left.tv_sec > 50 && left.tv_sec < 100 && noted >= 6);
    tick(false);
    CHECK(kill(child, SIGTERM) == 0 && end_of(child) == SIGTERM);
    CHECK(close(epoll) == 0 && close(listener) == 0 && close(ends[0]) == 0 && close(ends[1]) == 0);
}

static void write_at_last(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    if (noted % 5 == 0)
        CHECK_EQ(write(ends[1], "x", 1), 1);
}

TEST(sa_restart_makes_a_read_begin_again)
{
    char byte = 0;

    REQUIRE(pipe(ends) == 0);
    FILE *stream = fdopen(ends[0], "r");
    handle(SIGALRM, write_at_last, SA_RESTART);
    tick(true);
    CHECK(read(ends[0], &byte, 1) == 1 && byte == 'x');
    CHECK_EQ(getc(stream), 'x');
    tick(false);
    CHECK(fclose(stream) == 0 && close(ends[1]) == 0);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *lock_mutex(void *unused)
{
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
    return unused;
}

TEST(a_thread_that_waits_for_a_mutex_runs_its_handler)
{
    handle(SIGUSR1, note, 0);
    pthread_mutex_lock(&mutex);
    pthread_t thread = start_thread(lock_mutex, NULL);
    usleep(5000);
    CHECK_EQ(pthread_kill(thread, SIGUSR1), 0);
    while (!noted)
        sched_yield();
    CHECK(last_thread == thread);
    pthread_mutex_unlock(&mutex);
    join_thread(thread);
    CHECK_EQ(pthread_kill(thread, 0), ESRCH);
}

static void count_cleanup(void *unused __unused)
{
    noted++;
}

static void *never_end(void *how)
{
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    char byte;

    pthread_cleanup_push(count_cleanup, NULL);
    if (strcmp(how, "read") == 0)
        read(ends[0], &byte, 1);
    if (strcmp(how, "sleep") == 0)
        sleep(1000);
    if (strcmp(how, "pause") == 0)
        pause();
    if (strcmp(how, "condition") == 0 && pthread_mutex_lock(&own) == 0)
        pthread_cond_wait(&condition, &own);
    if (strcmp(how, "spin") == 0 && pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL) == 0)
        for (;;)
            continue;
    pthread_cleanup_pop(0);
    return NULL;
}

TEST(a_blocked_or_asynchronous_thread_is_cancelled)
{
    static char *const ways[] = {"read", "sleep", "pause", "condition", "spin"};

    REQUIRE(pipe(ends) == 0);
    noted = 0;
    for (int i = 0; i < 10; i++) {
        pthread_t thread = start_thread(never_end, ways[i / 2]);
        usleep(i % 2 * 5000);
        CHECK(pthread_cancel(thread) == 0 && join_thread(thread) == PTHREAD_CANCELED);
    }
    CHECK(noted == 10 && close(ends[0]) == 0 && close(ends[1]) == 0);
}

TEST(a_timer_of_cpu_time_runs_out)
{
    struct itimerval timer = {.it_value.tv_usec = 10000};

    handle(SIGPROF, note, 0);
    CHECK_EQ(setitimer(ITIMER_PROF, &timer, NULL), 0);
    usleep(30000);
    CHECK_EQ(noted, 0);
    while (!noted)
        continue;
    handle(SIGALRM, note, 0);
    ualarm(5000, 5000);
    while (noted < 3)
        pause();
    CHECK(ualarm(0, 0) > 0);
    CHECK(alarm(100) == 0 && alarm(0) == 100 && alarm(0) == 0);
    CHECK_FAILS(setitimer(3, &timer, NULL), EINVAL);
}
