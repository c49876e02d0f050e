/* The servers move and die under open files. */
#include <signal.h>

#include <chcore/process.h>

#include "support.h"

TEST(open_files_survive_migration)
{
    int fd = make_file("moving", "");

    for (int round = 0; round < 4; round++) {
        enum placement placement = round < 2 ? PLACEMENT_USER : PLACEMENT_KERNEL;

        CHECK_EQ(process_migrate(round % 2 ? "fs" : "ramdisk", placement, NULL, NULL), 1);
        CHECK_EQ(write(fd, &"0123"[round], 1), 1);
        CHECK_EQ(fsync(fd), 0);
    }
    close(fd);
    CHECK_STR(text_of("moving"), "0123");
}

TEST(a_restarted_server_keeps_what_was_synced)
{
    int stale = make_file("synced", "synced");

    CHECK_EQ(fsync(stale), 0);
    CHECK_EQ(process_kill("fs", SIGKILL, KILL_AWAIT_RESTART, NULL), 0);
    CHECK_STR(text_of("synced"), "synced");

    int fresh = make_file("fresh", "fresh");
    CHECK_FAILS(write(stale, "x", 1), ESTALE);
    CHECK_EQ(status_of(start_role("write", stale)), ESTALE);
    CHECK_FAILS(close(stale), ESTALE);
    close(fresh);
    CHECK_STR(text_of("fresh"), "fresh");
}

TEST(a_restarted_ram_disk_gives_a_new_tmp)
{
    int stale = make_file("/tmp/lost", "lost");

    CHECK_EQ(process_kill("ramdisk", SIGKILL, KILL_AWAIT_RESTART, NULL), 0);
    CHECK(write(stale, "x", 1) < 0 || fsync(stale) < 0);
    CHECK_FAILS(access("/tmp/lost", F_OK), ENOENT);

    int fresh = make_file("/tmp/fresh", "fresh");
    CHECK_FAILS(write(stale, "x", 1), ESTALE);
    close(stale);
    CHECK_EQ(close(fresh), 0);
}
