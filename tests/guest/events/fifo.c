/* Named pipes. */
#include <sys/stat.h>

#include "support.h"

#define PATH "/tmp/events.fifo"

static long job_open(struct job *job)
{
    return open(PATH, (int)job->size);
}

TEST(opening_one_side_of_a_fifo_waits_for_the_other)
{
    REQUIRE(mkfifo(PATH, 0600) == 0);
    CHECK_FAILS(mkfifo(PATH, 0600), EEXIST);
    CHECK_FAILS(open(PATH, O_WRONLY | O_NONBLOCK), ENXIO);
    for (int reads_first = 0; reads_first < 2; reads_first++) {
        const int writing = O_WRONLY | O_CREAT | O_TRUNC;
        struct job job;
        char text[4] = {0};

        job_start_blocked(&job, job_open, -1, reads_first ? O_RDONLY : O_WRONLY);
        int second = open(PATH, reads_first ? writing : O_RDONLY, 0600);
        int writer = reads_first ? second : (int)job_finish(&job);
        CHECK(write(writer, "abc", 3) == 3 && close(writer) == 0);
        int reader = reads_first ? (int)job_finish(&job) : second;
        CHECK_EQ(read(reader, text, 4), 3);
        CHECK_EQ(read(reader, text, 4), 0);
        close(reader);
    }
    unlink(PATH);
}

TEST(a_fifo_hangs_up_only_once_a_writer_has_gone)
{
    REQUIRE(mkfifo(PATH, 0600) == 0);
    int reader = open(PATH, O_RDONLY | O_NONBLOCK);

    CHECK_EQ(events_now(reader), 0);
    for (int i = 0; i < 2; i++) {
        int writer = open(PATH, O_WRONLY);
        CHECK_EQ(events_now(reader), 0);
        close(writer);
        CHECK_EQ(events_now(reader), POLLHUP);
    }
    close(reader);
    unlink(PATH);
}

TEST(a_new_fifo_is_not_the_one_that_had_its_name)
{
    int fds[2];
    char byte = 0;

    for (int i = 0; i < 2; i++) {
        REQUIRE(mkfifo(PATH, 0600) == 0);
        fds[i] = open(PATH, O_RDWR | O_NONBLOCK);
        CHECK_EQ(unlink(PATH), 0);
    }
    CHECK_EQ(write(fds[0], "a", 1), 1);
    CHECK_FAILS(read(fds[1], &byte, 1), EAGAIN);
    CHECK(read(fds[0], &byte, 1) == 1 && byte == 'a');
    close_pair((struct pair){fds[0], fds[1]});
}

TEST(an_open_fifo_stays_the_file_of_its_name_whatever_its_times)
{
    struct stat by_name = {0}, opened = {0};

    REQUIRE(mkfifo(PATH, 0600) == 0);
    int reader = open(PATH, O_RDONLY | O_NONBLOCK);
    CHECK_EQ(utimensat(AT_FDCWD, PATH, (struct timespec[]){{1, 0}, {2, 0}}, 0), 0);
    int writer = open(PATH, O_WRONLY | O_NONBLOCK);
    CHECK(write(writer, "a", 1) == 1 && read(reader, &(char){0}, 1) == 1);
    CHECK(stat(PATH, &by_name) == 0 && fstat(writer, &opened) == 0);
    CHECK(by_name.st_dev == opened.st_dev && by_name.st_ino == opened.st_ino);
    close_pair((struct pair){reader, writer});
    unlink(PATH);
}
