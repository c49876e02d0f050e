#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <chcore/fd.h>

#include "support.h"

TEST(bad_descriptors)
{
    static const int bad[] = {-1, 900, FD_MAX, 1 << 30};
    struct stat status;
    char byte = 0;

    for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++) {
        CHECK_FAILS(read(bad[i], &byte, 1), EBADF);
        CHECK_FAILS(write(bad[i], &byte, 1), EBADF);
        CHECK_FAILS(fstat(bad[i], &status), EBADF);
        CHECK_FAILS(fcntl(bad[i], F_GETFL), EBADF);
        CHECK_FAILS(dup(bad[i]), EBADF);
        CHECK_FAILS(close(bad[i]), EBADF);
    }
    CHECK_FAILS(dup2(1, FD_MAX), EBADF);
    CHECK_FAILS(fcntl(1, F_DUPFD, -1), EINVAL);

    int fd = open("/dev/null", O_RDONLY);
    CHECK_FAILS(write(fd, &byte, 1), EBADF);
    close(fd);
}

TEST(duplicates_share_offset_and_status_flags)
{
    char byte = 0;
    int fd = open(DIGITS_FILE, O_RDONLY | O_CLOEXEC);

    CHECK_EQ(dup2(fd, 70), 70);
    CHECK_EQ(fcntl(fd, F_DUPFD, 70), 71);
    CHECK(fcntl(fd, F_GETFD) == FD_CLOEXEC && fcntl(70, F_GETFD) == 0);
    CHECK_EQ(fcntl(70, F_SETFL, O_NONBLOCK | O_RDWR), 0);
    CHECK_EQ(fcntl(71, F_GETFL), O_NONBLOCK | O_RDONLY);
    CHECK(ioctl(71, FIONBIO, &(int){0}) == 0 && fcntl(fd, F_GETFL) == O_RDONLY);
    CHECK(lseek(fd, 5, SEEK_SET) == 5 && close(fd) == 0);
    CHECK(read(70, &byte, 1) == 1 && byte == '5' && close(70) == 0);
    CHECK(read(71, &byte, 1) == 1 && byte == '6' && close(71) == 0);
}

TEST(the_lowest_descriptor_is_used_until_none_is_left)
{
    for (int fd = 3; fd < FD_MAX; fd++)
        CHECK_EQ(dup(1), fd);
    CHECK_FAILS(dup(1), EMFILE);
    CHECK_FAILS(open(DIGITS_FILE, O_RDONLY), EMFILE);
    close(700);
    close(64);
    CHECK_EQ(dup(1), 64);
    CHECK_EQ(dup(1), 700);
    for (int fd = 3; fd < FD_MAX; fd++)
        close(fd);
}

static struct {
    struct file file;
    int fd;
    int writes;
    int closes;
    char text[16];
} recorder;

static ssize_t record_and_close(struct file *file, const void *bytes, size_t size)
{
    (void)file;
    recorder.writes++;
    CHECK_EQ(close(recorder.fd), 0);
    CHECK_EQ(recorder.closes, 0);
    memcpy(recorder.text, bytes, size);
    return (ssize_t)size;
}

static int count_close(struct file *file)
{
    (void)file;
    recorder.closes++;
    return 0;
}

TEST(writev_is_one_write_and_its_file_outlives_a_close)
{
    static const struct file_ops ops = {.write = record_and_close, .close = count_close};
    const struct iovec parts[] = {{"ab", 2}, {NULL, 0}, {"cde", 3}};

    file_init(&recorder.file, &ops, O_WRONLY);
    recorder.fd = fd_install(&recorder.file, false);
    CHECK_EQ(writev(recorder.fd, parts, 3), 5);
    CHECK_STR(recorder.text, "abcde");
    CHECK(recorder.writes == 1 && recorder.closes == 1);
}

TEST(readv_scatters)
{
    char head[4] = {0}, tail[20] = {0};
    const struct iovec parts[] = {{head, 3}, {NULL, 0}, {tail, 19}};
    int fd = open(DIGITS_FILE, O_RDONLY);

    CHECK_EQ(readv(fd, parts, 3), 10);
    CHECK_STR(head, "012");
    CHECK_STR(tail, "3456789");
    CHECK_FAILS(readv(fd, parts, -1), EINVAL);
    close(fd);
}
