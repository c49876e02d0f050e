#include <sys/resource.h>
#include <sys/stat.h>

#include "support.h"

#define PATH "/tmp/mapped"

static int new_file(off_t size)
{
    int fd = open(PATH, O_RDWR | O_CREAT | O_TRUNC, 0600);

    CHECK_EQ(ftruncate(fd, size), 0);
    return fd;
}

static int byte_at(int fd, off_t offset)
{
    char byte = 0;

    return pread(fd, &byte, 1, offset) == 1 ? byte : -1;
}

TEST(a_shared_mapping_and_the_file_agree_at_once)
{
    int fd = new_file(3 * PAGE);
    char *middle = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, fd, PAGE);

    REQUIRE(middle != MAP_FAILED);
    middle[1] = 'm';
    CHECK(pwrite(fd, "wx", 2, PAGE - 1) == 2 && middle[0] == 'x' && byte_at(fd, PAGE + 1) == 'm');

    char *whole = mmap(NULL, 3 * PAGE, READ_WRITE, MAP_SHARED, fd, 0);
    REQUIRE(whole != MAP_FAILED);
    CHECK(memcmp(whole + PAGE - 1, "wxm", 3) == 0);
    whole[PAGE + 2] = whole[2 * PAGE] = 'n';
    CHECK(middle[2] == 'n' && !munmap(middle, PAGE) && !munmap(whole + PAGE, PAGE));
    whole[0] = 'a';
    CHECK_EQ(munmap(whole, 3 * PAGE), 0);
    CHECK(byte_at(fd, 0) == 'a' && byte_at(fd, PAGE + 2) == 'n' && byte_at(fd, 2 * PAGE) == 'n');
    close(fd);
}

TEST(a_mapping_outlives_its_descriptor_and_its_parent_s)
{
    int fd = new_file(PAGE), turn[2];
    char *page = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, fd, 0);

    REQUIRE(page != MAP_FAILED && close(fd) == 0 && pipe(turn) == 0);
    pid_t child =
        CHILD(wait_for(turn), page[0] = 'c', CHECK_EQ(msync(page, 1, MS_SYNC), 0), page[1] = 'd');
    munmap(page, PAGE);
    let_go(turn);
    CHECK_EQ(status_of(child), 0);
    fd = open(PATH, O_RDONLY);
    CHECK(byte_at(fd, 0) == 'c' && byte_at(fd, 1) == 'd');
    close(fd);
    close(turn[0]);
    close(turn[1]);
}

TEST(bytes_beyond_the_end_never_reach_the_file)
{
    int fd = new_file(10);
    char *page = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, fd, 0);

    page[5] = page[20] = page[40] = 'x';
    CHECK(msync(page, PAGE, MS_ASYNC) == 0 && lseek(fd, 0, SEEK_END) == 10);
    CHECK(ftruncate(fd, 30) == 0 && byte_at(fd, 20) == 0 && page[5] == 'x');
    CHECK(pwrite(fd, "y", 1, 50) == 1 && byte_at(fd, 40) == 0 && page[50] == 'y');
    close(open(PATH, O_WRONLY | O_TRUNC));
    CHECK(ftruncate(fd, 10) == 0 && page[5] == 0 && ftruncate(fd, 0) == 0);
    CHECK(munmap(page, PAGE) == 0 && lseek(fd, 0, SEEK_END) == 0);
    close(fd);
}

TEST(unmapping_releases_no_lock)
{
    int fd = new_file(PAGE);
    struct flock lock = {.l_type = F_WRLCK};

    CHECK_EQ(fcntl(fd, F_SETLK, &lock), 0);
    CHECK_EQ(munmap(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0), PAGE), 0);
    IN_CHILD(CHECK_FAILS(fcntl(fd, F_SETLK, &lock), EAGAIN));
    close(fd);
}

TEST(a_private_mapping_leaves_the_file_alone)
{
    int fd = open("/bin/forks", O_RDONLY);
    char *page = mmap(NULL, 4, READ_WRITE, MAP_PRIVATE, fd, 0);

    REQUIRE(page != MAP_FAILED);
    CHECK(page[1]++ == 'E' && byte_at(fd, 1) == 'E');
    CHECK(mmap(page, PAGE, PROT_READ, PRIVATE | MAP_FIXED, -1, 0) == page && page[1] == 0);
    munmap(page, PAGE);
    CHECK_FAILS(msync(page, PAGE, MS_SYNC), ENOMEM);
    close(fd);
}

TEST(a_mapping_has_no_more_access_than_its_descriptor)
{
    close(new_file(PAGE));
    int reader = open(PATH, O_RDONLY), writer = open(PATH, O_WRONLY),
        folder = open("/tmp", O_RDONLY);
    void *page = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, reader, 0);

    CHECK_FAILS(mprotect(page, PAGE, READ_WRITE), EACCES);
    CHECK_FAILS(mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, reader, 0), EACCES);
    CHECK_FAILS(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, writer, 0), EACCES);
    CHECK_FAILS(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, folder, 0), ENODEV);
    CHECK_FAILS(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, reader, 1), EINVAL);
    CHECK_FAILS(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, 99, 0), EBADF);
    munmap(page, PAGE);
    close(reader);
    close(writer);
    close(folder);
}

TEST(windows_run_out_with_an_error_and_come_back)
{
    int fd = new_file(0);
    char *range = mmap(NULL, 300 * PAGE, PROT_NONE, PRIVATE, -1, 0);
    size_t at = 0;

    while (at < 300 * PAGE &&
           mmap(range + at, PAGE, PROT_READ, MAP_SHARED | MAP_FIXED, fd, (off_t)at) != MAP_FAILED)
        at += PAGE;
    CHECK(errno == EMFILE && at >= 192 * PAGE && at < 256 * PAGE);
    munmap(range, 300 * PAGE);
    CHECK_EQ(munmap(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, (off_t)at), PAGE), 0);
    close(fd);
    unlink(PATH);
}

TEST(the_limit_on_memory_holds)
{
    IN_CHILD({
        rlim_t most = own_info().promised_bytes + 8 * MIB;
        CHECK_EQ(setrlimit(RLIMIT_AS, &(struct rlimit){most, most}), 0);
        void *volatile refused = malloc(9 * MIB), *volatile granted = malloc(2 * MIB);
        CHECK(!refused && granted);
        CHECK_FAILS(mmap(NULL, 9 * MIB, PROT_READ, PRIVATE, -1, 0), ENOMEM);
    });
}
