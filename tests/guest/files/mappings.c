/* The end of a mapped file, in a program that links no handlers of signals. */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <chcore/slot.h>

#include "support.h"

static void *map_three_pages(void *fd)
{
    return mmap(NULL, 3UL * PAGE_BYTES, PROT_READ, MAP_SHARED, *(int *)fd, 0);
}

static int end_of_child_that_reads(const volatile char *address)
{
    int status = -1;
    pid_t child = fork();

    if (child == 0)
        _exit(*address);
    return waitpid(child, &status, 0) == child ? status : -1;
}

TEST(without_handlers_a_grown_file_opens_and_the_rest_gives_sigbus)
{
    int fd = make_file("growing", "");
    pthread_t thread;
    void *mapped = NULL;

    REQUIRE(!pthread_create(&thread, NULL, map_three_pages, &fd) && !pthread_join(thread, &mapped));

    const char *pages = mapped;
    CHECK_EQ(end_of_child_that_reads(pages), SIGBUS);
    CHECK_EQ(status_of(start_role("write", fd)), 0);
    CHECK_EQ(pages[0], 'c');
    CHECK_EQ(end_of_child_that_reads(pages + PAGE_BYTES), SIGBUS);
    CHECK_EQ(munmap(mapped, 3UL * PAGE_BYTES) | close(fd), 0);
    CHECK_EQ(end_of_child_that_reads(pages), SIGSEGV);
}
