/* Requests that libc would never send. */
#include <chcore/proto/fs.h>
#include <chcore/service.h>

#include "support.h"

#define PATH(text) (&(struct ipc_payload){.in = (text), .in_length = sizeof(text) - 1})

static const struct fs_named creating = {
    .volume = FS_TMP, .flags = FS_READ | FS_WRITE | FS_CREATE, .permissions = 0644};

TEST(a_handle_works_only_for_its_owner_and_only_once)
{
    ipc_struct_t owner;
    ipc_struct_t other;
    struct fs_value secret = {0};

    REQUIRE(service_connect(&owner, FS_SERVICE, 0) == 0);
    REQUIRE(service_connect(&other, FS_SERVICE, 0) == 0);

    struct fs_handle handle = {fs_call_open(&owner, &creating, NULL, PATH("/raw")), 0};
    CHECK_EQ(fs_call_truncate(&other, &handle, NULL, NULL), -EBADF);
    CHECK_EQ(fs_call_close(&other, &handle, NULL, NULL), -EBADF);
    CHECK_EQ(fs_call_adopt(&other, &handle, NULL, NULL), -EBADF);
    CHECK_EQ(fs_call_share(&owner, &handle, &secret, NULL), 0);
    handle.value = secret.value ^ 2;
    CHECK_EQ(fs_call_adopt(&other, &handle, NULL, NULL), -EBADF);
    handle.value = secret.value;
    CHECK(fs_call_adopt(&other, &handle, NULL, NULL) > 0);
    CHECK_EQ(fs_call_close(&owner, &handle, NULL, NULL), 0);
    CHECK(fs_call_open(&owner, &creating, NULL, PATH("/raw")) > 0);
    CHECK_EQ(fs_call_sync(&owner, &handle, NULL, NULL), -EBADF);
    ipc_close_connection(&owner);
    ipc_close_connection(&other);
}

TEST(malformed_requests_are_refused)
{
    static const char endless[3000] = "/";
    ipc_struct_t fs;
    struct fs_value end;
    struct fs_lock lock = {.start = 5, .end = 5, .type = F_RDLCK};

    REQUIRE(service_connect(&fs, FS_SERVICE, 0) == 0);
    CHECK_EQ(fs_call_open(&fs, &creating, NULL, PATH("relative")), -EINVAL);
    CHECK_EQ(fs_call_open(&fs, &creating, NULL, PATH("/..")), -EINVAL);
    CHECK_EQ(fs_call_open(&fs, &creating, NULL, PATH("//a")), -EINVAL);
    CHECK_EQ(fs_call_open(&fs, &creating, NULL, PATH("/a\0b")), -EINVAL);
    CHECK_EQ(fs_call_open(&fs, &creating, NULL, PATH(endless)), -ENAMETOOLONG);
    CHECK_EQ(
        fs_call_rename(&fs, &(struct fs_two_named){.first = creating}, NULL, PATH("/only-one")),
        -EINVAL);
    CHECK_EQ(fs_call_open(&fs, &(struct fs_named){.volume = FS_VOLUMES}, NULL, NULL), -EINVAL);

    close(make_file("/tmp/raw", ""));
    lock.handle = fs_call_open(&fs, &(struct fs_named){.flags = FS_READ}, NULL, PATH("/raw"));
    CHECK_EQ(fs_call_write(&fs, &(struct fs_handle){lock.handle, 0}, &end, PATH("x")), -EBADF);
    CHECK_EQ(fs_call_read(&fs, &(struct fs_handle){lock.handle, -9}, NULL, NULL), -EINVAL);
    CHECK_EQ(fs_call_lock(&fs, &lock, &lock, NULL), -EINVAL);
    CHECK_EQ(fs_call_sync(&fs, &(struct fs_handle){0, 0}, NULL, NULL), -EBADF);
    for (int i = 1; i < FS_HANDLES_MAX; i++)
        CHECK(fs_call_open(&fs, &creating, NULL, PATH("/raw")) > 0);
    CHECK_EQ(fs_call_open(&fs, &creating, NULL, PATH("/raw")), -EMFILE);
    CHECK_EQ(close(make_file("/tmp/raw", "others go on")), 0);
    ipc_close_connection(&fs);
}

TEST(only_fs_may_use_the_ram_disk)
{
    ipc_struct_t disk;

    CHECK_EQ(service_connect(&disk, "ramdisk", 0), -EACCES);
}
