/* Locks of a file that has been locked often, and so are noted in a page instead of called for. */
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <chcore/process.h>
#include <chcore/proto/fs.h>
#include <chcore/service.h>

#include "support.h"

#define BYTES 8
#define RIVALS 3
#define TURNS 150

static int make_leased_file(const char *path)
{
    int fd = make_file(path, "");

    for (int i = 0; i < 40; i++)
        CHECK_EQ(set_lock(fd, F_SETLK, i % 2 ? F_UNLCK : F_RDLCK, 0, 0), 0);
    return fd;
}

/* A connection of its own, which is another owner of locks than libc's. */
struct other {
    ipc_struct_t fs;
    uint64_t handle;
};

static struct other other_opens(const char *path, uint32_t flags)
{
    struct other other;
    struct ipc_payload payload = {.in = path, .in_length = strlen(path)};

    CHECK_EQ(service_connect(&other.fs, FS_SERVICE, 0), 0);
    other.handle = fs_call_open(&other.fs, &(struct fs_named){.volume = FS_TMP, .flags = flags},
                                NULL, &payload);
    return other;
}

static int type_seen_by(const struct other *other, uint64_t byte)
{
    struct fs_lock request = {other->handle, byte, byte + 1, F_WRLCK, FS_LOCK_TEST, 0};
    struct fs_lock reply = {0};

    CHECK_EQ(fs_call_lock(&other->fs, &request, &reply, NULL), 0);
    return reply.type;
}

TEST(another_client_sees_exactly_the_locks_that_were_noted)
{
    static const int types[] = {F_UNLCK, F_RDLCK, F_WRLCK};
    int fd = make_leased_file("/tmp/leased");
    struct other other = other_opens("/leased", FS_READ);
    unsigned seed = 1;

    for (int round = 0; round < 120; round++) {
        int model[BYTES];

        CHECK_EQ(set_lock(fd, F_SETLK, F_UNLCK, 0, 0), 0);
        for (int byte = 0; byte < BYTES; byte++)
            model[byte] = F_UNLCK;
        for (int change = 0; change < round % 24; change++) {
            int type = types[rand_r(&seed) % 3];
            int start = rand_r(&seed) % BYTES;
            int length = 1 + rand_r(&seed) % (round % 2 ? 1 : BYTES - start);

            CHECK_EQ(set_lock(fd, F_SETLK, type, start, length), 0);
            for (int byte = start; byte < start + length; byte++)
                model[byte] = type;
        }
        for (int byte = 0; byte < BYTES; byte++)
            CHECK_EQ(type_seen_by(&other, byte), model[byte]);
    }
    ipc_close_connection(&other.fs);
    close(fd);
}

TEST(closing_any_descriptor_releases_noted_locks)
{
    int fd = make_leased_file("leased");

    for (int duplicated = 0; duplicated < 2; duplicated++) {
        CHECK_EQ(set_lock(fd, F_SETLK, F_RDLCK, 5, 1) | set_lock(fd, F_SETLK, F_WRLCK, 0, 1), 0);
        close(duplicated ? dup(fd) : open("leased", O_RDONLY));
        CHECK_EQ(status_of(start_role("try-byte-0", fd)), 0);
    }
    close(fd);
}

/* The first lock of a turn starts a lease, and the one that guards the count is only noted. */
static int count_under_lock(int fd, int rival)
{
    for (int turn = 0; turn < TURNS; turn++) {
        int count = 0;

        if (set_lock(fd, F_SETLK, F_WRLCK, 1 + rival, 1) || set_lock(fd, F_SETLKW, F_WRLCK, 0, 1))
            return 1;
        pread(fd, &count, sizeof(count), 0);
        if (turn % 8 == 0)
            usleep(100);
        count++;
        pwrite(fd, &count, sizeof(count), 0);
        if (set_lock(fd, F_SETLK, F_UNLCK, 0, 0))
            return 1;
        if (turn % 3 == 0)
            usleep(100);
    }
    return 0;
}

TEST(noted_locks_keep_rivals_apart)
{
    int fd = make_leased_file("counted");
    int count = 0;

    for (int rival = 1; rival < RIVALS; rival++) {
        if (fork() == 0)
            _exit(count_under_lock(fd, rival));
    }
    CHECK_EQ(count_under_lock(fd, 0), 0);
    for (int rival = 1, status; rival < RIVALS; rival++)
        CHECK(wait(&status) > 0 && status == 0);
    CHECK_EQ(pread(fd, &count, sizeof(count), 0), sizeof(count));
    CHECK_EQ(count, RIVALS * TURNS);
    close(fd);
}

TEST(a_page_of_nonsense_gives_no_lock_that_a_call_would_not)
{
    int fd = make_file("/tmp/forged", "");
    struct other reader = other_opens("/forged", FS_READ);
    struct other witness = other_opens("/forged", FS_READ);
    struct fs_handle handle = {reader.handle, 0};
    struct fs_lock first = {reader.handle, 0, 1, F_RDLCK, FS_LOCK_TRY, 0};
    struct fs_lock reply;
    cap_t pmo = (cap_t)usys_pmo_create(PAGE_BYTES);
    struct fs_lease *page = (struct fs_lease *)usys_vmspace_map(
        CAP_SELF_VMSPACE,
        &(struct map_request){.size = PAGE_BYTES, .pmo = pmo, .flags = VM_READ | VM_WRITE});

    CHECK_EQ(fs_call_lease_page(&reader.fs, &handle, NULL, NULL), -EINVAL);
    ipc_set_msg_cap(witness.fs.endpoint, 0, pmo, RIGHT_READ | RIGHT_WRITE);
    CHECK_EQ(fs_call_lease_page(&witness.fs, &handle, NULL, NULL), -EBADF);
    ipc_set_msg_cap(reader.fs.endpoint, 0, pmo, RIGHT_READ);
    CHECK(fs_call_lease_page(&reader.fs, &handle, NULL, NULL) < 0);
    ipc_set_msg_cap(reader.fs.endpoint, 0, pmo, RIGHT_READ | RIGHT_WRITE);
    CHECK_EQ(fs_call_lease_page(&reader.fs, &handle, NULL, NULL), 0);
    CHECK_EQ(fs_call_lock(&reader.fs, &first, &reply, NULL), 0);
    CHECK_EQ((uint32_t)page->state, 1);

    page->changes[1] = (struct fs_lock_change){1, 2, F_WRLCK};
    page->changes[2] = (struct fs_lock_change){2, UINT64_MAX, F_RDLCK};
    page->changes[3] = (struct fs_lock_change){0, 1, 77};
    page->changes[4] = (struct fs_lock_change){4, 5, F_RDLCK};
    page->state = UINT64_MAX;
    for (int byte = 0; byte < BYTES; byte++)
        CHECK_EQ(type_seen_by(&witness, byte), byte == 0 || byte == 4 ? F_RDLCK : F_UNLCK);

    /* That ended the lease, and the client cannot begin another by itself. */
    page->changes[0] = (struct fs_lock_change){6, 7, F_RDLCK};
    page->state = 1;
    CHECK_EQ(set_lock(fd, F_SETLK, F_WRLCK, 6, 1), 0);
    ipc_close_connection(&reader.fs);
    ipc_close_connection(&witness.fs);
    munmap(page, PAGE_BYTES);
    usys_cap_close(pmo);
    close(fd);
}

TEST(a_process_that_holds_no_lock_gets_none_from_a_dead_server)
{
    int fd = make_leased_file("orphaned");

    CHECK_EQ(set_lock(fd, F_SETLK, F_WRLCK, 0, 1) | set_lock(fd, F_SETLK, F_WRLCK, 2, 1), 0);
    CHECK_EQ(set_lock(fd, F_SETLK, F_UNLCK, 0, 1) | set_lock(fd, F_SETLK, F_UNLCK, 2, 1), 0);
    CHECK_EQ(fsync(fd), 0);
    CHECK_EQ(process_kill("fs", SIGKILL, KILL_AWAIT_RESTART, NULL), 0);
    CHECK_FAILS(set_lock(fd, F_SETLK, F_WRLCK, 0, 1), ESTALE);
    close(fd);
}
