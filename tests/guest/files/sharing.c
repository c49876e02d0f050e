/* What threads, and a parent and its children, see of each other's use of a file. */
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <chcore/bootfs.h>
#include <chcore/proto/fs.h>
#include <chcore/service.h>

#include "support.h"

#define RECORD_BYTES (4 * FS_TRANSFER_MAX + 1)
#define RECORDS_EACH 4
#define PARTS 500 /* so many calls that a time slice ends among them */
#define BOOT_FILE "/etc/system.conf"

static char records[3][RECORD_BYTES];

static void *append_records(void *record)
{
    struct iovec parts[PARTS];
    int fd = open("log", O_WRONLY | O_APPEND);

    for (size_t i = 0; i < PARTS; i++)
        parts[i] =
            (struct iovec){record, RECORD_BYTES * (i + 1) / PARTS - RECORD_BYTES * i / PARTS};
    for (int i = 0; i < RECORDS_EACH; i++)
        CHECK_EQ(i % 2 ? write(fd, record, RECORD_BYTES) : writev(fd, parts, PARTS), RECORD_BYTES);
    close(fd);
    return NULL;
}

TEST(large_appends_stay_whole)
{
    char *got = records[2];
    struct iovec halves[] = {{got, RECORD_BYTES / 2},
                             {got + RECORD_BYTES / 2, RECORD_BYTES / 2 + 1}};
    pthread_t other;
    int fd = make_file("log", "");

    REQUIRE(pthread_create(&other, NULL, append_records, memset(records[0], 'a', RECORD_BYTES)) ==
            0);
    append_records(memset(records[1], 'b', RECORD_BYTES));
    pthread_join(other, NULL);
    for (int i = 0; i < 2 * RECORDS_EACH; i++) {
        CHECK_EQ(readv(fd, halves, 2), RECORD_BYTES);
        CHECK(memcmp(got, got + 1, RECORD_BYTES - 1) == 0);
    }
    CHECK_EQ(readv(fd, halves, 2), 0);
    CHECK_EQ(close(fd) | unlink("log"), 0);
}

static void *append_to_held(void *fd)
{
    CHECK_EQ(write(*(int *)fd, "c", 1), 1);
    return NULL;
}

static void *truncate_held(void *unused __unused)
{
    close(make_file("/tmp/held", ""));
    return NULL;
}

/* Gives the file's text after a client has ended in the middle of a write, and `rival` has run. */
static const char *after_abandoned_turn(void *(*rival)(void *))
{
    struct fs_named request = {.volume = FS_TMP, .flags = FS_WRITE};
    struct ipc_payload path = {.in = "/held", .in_length = 5};
    int fd = open("/tmp/held", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0644);
    ipc_struct_t writer;
    pthread_t thread;

    CHECK_EQ(write(fd, "a", 1), 1);
    CHECK_EQ(service_connect(&writer, FS_SERVICE, 0), 0);

    uint64_t handle = fs_call_open(&writer, &request, NULL, &path);
    CHECK_EQ(fs_call_turn(&writer, &(struct fs_handle){handle, 1}, NULL, NULL), 0);
    CHECK_EQ(pthread_create(&thread, NULL, rival, &fd), 0);
    usleep(20000);
    CHECK_EQ(fs_call_write(&writer, &(struct fs_handle){handle, FS_AT_END}, &(struct fs_value){0},
                           &(struct ipc_payload){.in = "b", .in_length = 1}),
             1);
    ipc_close_connection(&writer);
    pthread_join(thread, NULL);
    close(fd);
    return text_of("/tmp/held");
}

TEST(others_wait_for_a_write_until_its_writer_has_gone)
{
    CHECK_STR(after_abandoned_turn(append_to_held), "abc");
    CHECK_STR(after_abandoned_turn(truncate_held), "");
}

TEST(a_child_shares_the_append_flag)
{
    int fd = make_file("flags", "parent ");

    CHECK_EQ(status_of(start_role("set-append", fd)), 0);
    CHECK_EQ(lseek(fd, 0, SEEK_SET), 0);
    CHECK_EQ(write(fd, "again ", 6), 6);
    CHECK_EQ(fcntl(fd, F_GETFL), O_RDWR | O_APPEND);
    CHECK_EQ(fcntl(fd, F_SETFL, 0) | lseek(fd, 0, SEEK_SET), 0);
    CHECK_EQ(status_of(start_role("write", fd)), 0);
    CHECK_STR(text_of("flags"), "child  again ");
    close(fd);
}

TEST(a_child_shares_the_offset_of_a_boot_file)
{
    const void *text = NULL;
    size_t size = 0;
    char bytes[4];
    int fd = open(BOOT_FILE, O_RDONLY | O_CLOEXEC);

    REQUIRE(bootfs_file(BOOT_FILE, &text, &size) == 0 && read(fd, bytes, 2) == 2);
    CHECK_EQ(status_of(start_role("read-3", fd)) | status_of(start_role("read-3", fd)), 0);
    CHECK(read(fd, bytes, 4) == 4 && memcmp(bytes, (const char *)text + 8, 4) == 0);
    CHECK_EQ(lseek(fd, -1, SEEK_END), size - 1);
    CHECK_EQ(status_of(start_role("read-3", fd)), 0);
    CHECK_EQ(read(fd, bytes, 4), 0);
    CHECK_EQ(lseek(fd, 0, SEEK_CUR), size);
    close(fd);
}

TEST(a_stream_gives_back_what_it_has_read_ahead)
{
    static const char *const roles[] = {"stream-exit", "stream-thread", "stream-flush",
                                        "stream-close"};
    int fds[] = {make_file("ahead", "0123456789"), open(BOOT_FILE, O_RDONLY | O_CLOEXEC)};

    for (size_t i = 0; i < 2; i++) {
        CHECK_EQ(lseek(fds[i], 0, SEEK_SET), 0);
        for (size_t role = 0; role < 4; role++) {
            CHECK_EQ(status_of(start_role(roles[role], fds[i])), 0);
            CHECK_EQ(lseek(fds[i], 0, SEEK_CUR), 2 * (role + 1));
        }
        close(fds[i]);
    }
}

static int status_with_action(const char *role, const char *path)
{
    char *const argv[] = {"files", "--role", (char *)role, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path, O_RDWR, 0);
    CHECK_EQ(posix_spawnp(&child, "files", &actions, NULL, argv, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    return status_of(child);
}

TEST(a_file_opened_for_a_child_costs_the_parent_no_lock)
{
    int fd = make_file("locked", "");

    CHECK_EQ(set_lock(fd, F_SETLK, F_WRLCK, 0, 1), 0);
    CHECK_EQ(status_with_action("try-byte-0", "locked"), EAGAIN);
    CHECK_EQ(status_with_action("try-byte-0", "locked"), EAGAIN);
    close(fd);
    CHECK_EQ(status_with_action("try-byte-0", "locked"), 0);
}

TEST(new_files_are_not_writable_by_others_unless_asked)
{
    struct stat status;

    CHECK_EQ(close(creat("masked", 0666)) | stat("masked", &status), 0);
    CHECK_EQ(status.st_mode, S_IFREG | 0644);
    CHECK_EQ(chmod("masked", 0666) | system("cp -p masked copy") | stat("copy", &status), 0);
    CHECK_EQ(status.st_mode, S_IFREG | 0666);
}

TEST(devices_give_zeros_and_random_bytes)
{
    static const char *const sources[] = {"/dev/random", "/dev/urandom"};
    char first[1001], second[1001];
    int fd = open("/dev/zero", O_RDWR);

    CHECK_EQ(read(fd, memset(first, 1, sizeof(first)), sizeof(first)), sizeof(first));
    CHECK(!first[0] && memcmp(first, first + 1, sizeof(first) - 1) == 0);
    CHECK_EQ(status_of(start_role("write", fd)) | close(fd), 0);
    for (size_t i = 0; i < 2; i++) {
        fd = open(sources[i], O_RDONLY);
        CHECK_EQ(read(fd, memset(first, 0, sizeof(first)), sizeof(first)), sizeof(first));
        CHECK_EQ(pread(fd, memset(second, 0, sizeof(second)), sizeof(second), 0), sizeof(second));
        for (size_t at = 1; at < sizeof(first); at += 8)
            CHECK(memcmp(first + at, second + at, 8) != 0);
        CHECK_EQ(status_of(start_role("read-3", fd)) | close(fd), 0);
    }
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

TEST(a_device_is_the_same_file_as_its_name_and_no_other)
{
    static const char *const paths[] = {"/dev/null", "/dev/zero", "/dev/console", "/dev/random"};
    struct stat named, opened, previous = {0};

    for (size_t i = 0; i < sizeof(paths) / sizeof(*paths); i++, previous = opened) {
        int fd = open(paths[i], O_RDONLY);
        REQUIRE(stat(paths[i], &named) == 0 && fstat(fd, &opened) == 0 && close(fd) == 0);
        CHECK(is_same_file(&named, &opened) && !is_same_file(&opened, &previous));
    }
}

TEST(a_descriptor_has_a_name)
{
    struct stat named, opened;
    char path[32], byte = 0;
    int ends[2];

    REQUIRE(pipe(ends) == 0);
    sprintf(path, "/dev/fd/%d", ends[1]);
    CHECK(stat(path, &named) == 0 && fstat(ends[1], &opened) == 0 && is_same_file(&named, &opened));
    CHECK_EQ(access(path, W_OK), 0);
    CHECK_FAILS(open(path, O_RDONLY), EACCES);
    CHECK_FAILS(open(path, O_WRONLY | O_CREAT | O_EXCL, 0600), EEXIST);
    CHECK_FAILS(open(path, O_WRONLY | O_DIRECTORY), ENOTDIR);
    int fd = creat(path, 0600);
    CHECK_EQ(close(ends[1]), 0);
    CHECK(write(fd, "x", 1) == 1 && close(fd) == 0);
    CHECK(read(ends[0], &byte, 1) == 1 && byte == 'x' && read(ends[0], &byte, 1) == 0);
    CHECK_EQ(close(ends[0]), 0);

    CHECK_FAILS(open(path, O_WRONLY), ENOENT);
    CHECK_FAILS(open("/dev/fd/1x", O_WRONLY), ENOENT);
    CHECK_FAILS(open("/dev/fd/4294967297", O_WRONLY), ENOENT);
    CHECK_EQ(system("echo in | cp /dev/stdin piped; echo out 2>>piped >/dev/stderr"), 0);
    CHECK_STR(text_of("piped"), "in\nout\n");
    CHECK_EQ(unlink("piped"), 0);
}

TEST(a_file_tells_how_much_is_left_to_read)
{
    int fd = make_file("counted", "hello");
    int count = -1;

    CHECK(lseek(fd, 2, SEEK_SET) == 2 && ioctl(fd, FIONREAD, &count) == 0 && count == 3);
    CHECK(lseek(fd, 9, SEEK_SET) == 9 && ioctl(fd, FIONREAD, &count) == 0 && count == 0);
    CHECK_EQ(close(fd) | unlink("counted"), 0);
}

TEST(a_spawn_opens_the_names_of_the_childs_descriptors)
{
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, "log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, "/dev/stdout", O_WRONLY, 0);
    CHECK_EQ(posix_spawnp(&pid, "cat", &actions, NULL, (char *[]){"cat", "/none", NULL}, NULL), 0);
    CHECK_EQ(status_of(pid), 1);
    CHECK(strstr(text_of("log"), "/none"));
    CHECK_EQ(posix_spawn_file_actions_destroy(&actions) | unlink("log"), 0);
}

TEST(a_file_that_syncs_its_writes_says_so)
{
    int fd = open("synced", O_WRONLY | O_CREAT | O_SYNC, 0600);

    CHECK_EQ(fcntl(fd, F_SETFL, O_APPEND), 0);
    CHECK_EQ(fcntl(fd, F_GETFL), O_WRONLY | O_APPEND | O_SYNC);
    CHECK_EQ(close(fd) | unlink("synced"), 0);
}
