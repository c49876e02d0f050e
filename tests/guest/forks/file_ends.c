/* Where a file ends, for its mappings and for RLIMIT_FSIZE; and its locks across exec. */
#include <pthread.h>
#include <sys/resource.h>

#include "support.h"

#define PATH "/tmp/ending"
#define ENDS_BY(number, ...) CHECK_EQ(status_of(CHILD(__VA_ARGS__)), number)

static int new_file(off_t size)
{
    int fd = open(PATH, O_RDWR | O_CREAT | O_TRUNC, 0600);

    CHECK_EQ(ftruncate(fd, size), 0);
    return fd;
}

static void *read_byte(void *address)
{
    return (void *)(uintptr_t) * (volatile char *)address;
}

TEST(a_page_beyond_the_end_gives_sigbus)
{
    int fd = new_file(PAGE + 1);
    int boot = open("/etc/system.conf", O_RDONLY);
    char *copy = mmap(NULL, 64 * PAGE, PROT_READ, MAP_SHARED, boot, 0);

    for (int kind = 0; kind < 2; kind++) {
        char *pages = mmap(NULL, 3 * PAGE, READ_WRITE, kind ? MAP_PRIVATE : MAP_SHARED, fd, PAGE);

        CHECK(read_byte(pages + PAGE - 1) == NULL);
        ENDS_BY(SIGBUS, read_byte(pages + PAGE));
        CHECK_EQ(mprotect(pages, 2 * PAGE, PROT_READ), 0);
        ENDS_BY(SIGBUS, read_byte(pages + PAGE));
        ENDS_BY(SIGSEGV, pages[PAGE] = 1);
        ENDS_BY(SIGBUS, pages[2 * PAGE] = 1);
        CHECK(mmap(pages + PAGE, PAGE, READ_WRITE, PRIVATE | MAP_FIXED, -1, 0) == pages + PAGE);
        CHECK(read_byte(pages + PAGE) == NULL);
        CHECK_EQ(munmap(pages, 3 * PAGE), 0);
        ENDS_BY(SIGSEGV, read_byte(pages + 2 * PAGE));
    }
    ENDS_BY(SIGBUS, read_byte(copy + 63 * PAGE));
    CHECK_EQ(munmap(copy, 64 * PAGE) | close(boot) | close(fd), 0);
}

static char *touched;

static void leave_if_told_the_address(int number __unused, siginfo_t *info, void *context __unused)
{
    _exit(info->si_code != BUS_ADRERR || info->si_addr != touched);
}

TEST(a_handler_of_sigbus_learns_the_address)
{
    struct sigaction action = {.sa_sigaction = leave_if_told_the_address, .sa_flags = SA_SIGINFO};
    int fd = new_file(1);
    char *pages = mmap(NULL, 2 * PAGE, READ_WRITE, MAP_SHARED, fd, 0);

    touched = pages + PAGE + 5;
    IN_CHILD(sigaction(SIGBUS, &action, NULL); read_byte(touched); _exit(1));
    CHECK_EQ(munmap(pages, 2 * PAGE) | close(fd), 0);
}

TEST(a_shared_mapping_follows_the_end_of_its_file)
{
    int fd = new_file(0);
    char *pages = mmap(NULL, 5 * PAGE, READ_WRITE, MAP_SHARED, fd, 0);
    pthread_t thread;
    void *seen = NULL;

    IN_CHILD(CHECK_EQ(pwrite(fd, "a", 1, 0), 1));
    CHECK_EQ(pages[0], 'a');
    IN_CHILD(CHECK_EQ(pwrite(fd, "b", 1, PAGE), 1));
    CHECK(!pthread_create(&thread, NULL, read_byte, pages + PAGE) && !pthread_join(thread, &seen));
    CHECK(seen == (void *)'b');

    /* The fault comes in the middle of a copy for another call to the same server. */
    IN_CHILD(CHECK_EQ(pwrite(fd, "c", 1, 2 * PAGE), 1));
    CHECK_EQ(pwrite(fd, pages + 1, 2 * PAGE, 1), 2 * PAGE);
    CHECK(pages[PAGE] == 'b' && pages[2 * PAGE] == 'c');

    /* The kernel takes no fault for a buffer, so this page must have been opened beforehand. */
    CHECK_EQ(pwrite(fd, "d", 1, 3 * PAGE), 1);
    CHECK_EQ(usys_system_info((struct system_info *)(pages + 3 * PAGE)), 0);

    ENDS_BY(SIGBUS, read_byte(pages + 4 * PAGE));
    CHECK_EQ(ftruncate(fd, PAGE), 0);
    ENDS_BY(SIGBUS, read_byte(pages + PAGE));
    close(open(PATH, O_WRONLY | O_TRUNC));
    ENDS_BY(SIGBUS, read_byte(pages));
    CHECK_EQ(munmap(pages, 5 * PAGE) | close(fd), 0);
}

static void limit_files_to(rlim_t size)
{
    CHECK_EQ(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, RLIM_INFINITY}), 0);
}

TEST(the_limit_on_a_file_cuts_a_write_short_and_then_signals)
{
    static char bytes[200000];
    int fd = new_file(0);
    int appender = open(PATH, O_WRONLY | O_APPEND);

    IN_CHILD(limit_files_to(10); CHECK_EQ(write(fd, bytes, 15), 10));
    ENDS_BY(SIGXFSZ, limit_files_to(10); write(fd, bytes, 1));
    ENDS_BY(SIGXFSZ, limit_files_to(10); write(appender, bytes, 1));
    ENDS_BY(SIGXFSZ, limit_files_to(10); pwrite(fd, bytes, 1, 10));
    ENDS_BY(SIGXFSZ, limit_files_to(10); truncate(PATH, 11));
    IN_CHILD({
        limit_files_to(10);
        CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
        CHECK_FAILS(write(appender, bytes, 1), EFBIG);
        CHECK_FAILS(ftruncate(fd, 11), EFBIG);
    });
    IN_CHILD(limit_files_to(5); CHECK(write(fd, bytes, 0) == 0 && ftruncate(fd, 8) == 0));
    IN_CHILD(limit_files_to(150000); CHECK_EQ(write(appender, bytes, sizeof(bytes)), 150000 - 8));
    ENDS_BY(SIGXFSZ, limit_files_to(1); dup2(appender, 1); execlp("echo", "echo", "x", NULL));
    CHECK_EQ(lseek(fd, 0, SEEK_END), 150000);
    CHECK_EQ(close(fd) | close(appender), 0);
}

static int lock_byte(int fd, off_t byte)
{
    return fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_start = byte, .l_len = 1});
}

static pid_t holder_of(int fd, off_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};

    CHECK_EQ(fcntl(fd, F_GETLK, &lock), 0);
    return lock.l_type == F_UNLCK ? 0 : lock.l_pid;
}

/* The child locks often enough to get a lease. Once `cat` answers, its old program has gone. */
TEST(locks_outlast_exec_unless_it_closes_a_descriptor_of_their_file)
{
    int kept = new_file(0);
    int closed = open("/tmp/other", O_RDWR | O_CREAT, 0600);
    int input[2], output[2];

    REQUIRE(pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0);
    pid_t child = CHILD({
        for (int i = 0; i < 20; i++)
            fcntl(kept, F_SETLK, &(struct flock){.l_type = F_UNLCK});
        CHECK_EQ(lock_byte(kept, 0) | lock_byte(kept, 7) | lock_byte(closed, 0), 0);
        CHECK(fcntl(closed, F_DUPFD_CLOEXEC, 0) > 0);
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        execlp("cat", "cat", NULL);
    });
    close(output[1]);
    let_go(input);
    wait_for(output);
    usleep(20000); /* `fs` hears of the old program's end on a thread of its own */
    CHECK(holder_of(kept, 0) == child && holder_of(kept, 7) == child && !holder_of(kept, 1));
    CHECK_EQ(holder_of(closed, 0), 0);
    close(input[1]);
    CHECK_EQ(status_of(child), 0);
    CHECK_EQ(fcntl(kept, F_SETLKW, &(struct flock){.l_type = F_WRLCK}), 0);
    CHECK_EQ(close(kept) | close(closed) | close(input[0]) | close(output[0]), 0);
}
