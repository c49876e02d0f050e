/* Programs that lie on the volume. */
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <chcore/bootfs.h>
#include <chcore/process.h>

#include "support.h"

/* Gives a descriptor of the copy. */
static int install(const char *program, const char *path)
{
    const void *bytes = NULL;
    size_t size = 0;
    int fd = make_file(path, "");

    CHECK_EQ(bootfs_file(program, &bytes, &size), 0);
    CHECK_EQ(write(fd, bytes, size), size);
    return fd;
}

static const char *refusal_of(const char *path, long error)
{
    static struct refusal why;

    CHECK_EQ(process_spawn(&(struct spawn_options){.program = path}, &why), error);
    return why.text;
}

TEST(a_program_starts_from_the_volume_and_leaves_locks_alone)
{
    char *argv[] = {"sh", "-c", "exit 7", NULL};
    int fd = install("/bin/sh", "shell");
    pid_t pid = 0;

    CHECK_EQ(set_lock(fd, F_SETLK, F_WRLCK, 0, 1), 0);
    CHECK_EQ(posix_spawn(&pid, "shell", NULL, NULL, argv, NULL), 0);
    CHECK_EQ(status_of(pid), 7);
    CHECK_EQ(status_of(start_role("try-byte-0", fd)), EAGAIN);
    CHECK_EQ(close(fd) | unlink("shell"), 0);
}

TEST(posix_spawnp_takes_the_first_in_the_path)
{
    char *argv[] = {"true", NULL};
    pid_t pid = 0;

    CHECK_EQ(mkdir("near", 0755) | mkdir("near/true", 0755) | mkdir("far", 0755), 0);
    close(install("/bin/false", "far/true"));
    setenv("PATH", "/missing:far/true:near::far:/bin", true);
    CHECK_EQ(posix_spawnp(&pid, "true", NULL, NULL, argv, NULL), 0);
    CHECK_EQ(status_of(pid), 1);
    CHECK_EQ(posix_spawnp(&pid, "nobody", NULL, NULL, argv, NULL), ENOENT);
    unsetenv("PATH");
    CHECK_EQ(posix_spawnp(&pid, "true", NULL, NULL, argv, NULL), 0);
    CHECK_EQ(status_of(pid), 0);
    CHECK_EQ(unlink("far/true") | rmdir("far") | rmdir("near/true") | rmdir("near"), 0);
}

TEST(what_is_no_program_is_refused_with_the_reason)
{
    int fd = install("/bin/true", "bad");

    CHECK_STR(refusal_of("./missing", -ENOENT), "No such file or directory");
    CHECK_STR(refusal_of("./", -EISDIR), "Is a directory");
    CHECK_EQ(ftruncate(fd, 1L << 39), 0);
    CHECK_STR(refusal_of("./bad", -ENOMEM), "out of memory");
    CHECK_EQ(ftruncate(fd, 5000), 0);
    CHECK(strstr(refusal_of("./bad", -ENOEXEC), "truncated"));
    CHECK_EQ(pwrite(fd, "#!\n", 3, 0), 3);
    CHECK_EQ(ftruncate(fd, 1L << 39), 0);
    CHECK(strstr(refusal_of("./bad", -ENOEXEC), "sh FILE"));
    CHECK_EQ(ftruncate(fd, 0), 0);
    CHECK(strstr(refusal_of("./bad", -ENOEXEC), "empty"));
    CHECK_EQ(close(fd) | unlink("bad"), 0);
}

TEST(large_programs_are_bounded_one_by_one_and_not_in_number)
{
    struct spawn_options options = {.program = "./big", .argv = (char *[]){"sleep", "100", NULL}};
    struct system_info system = {0};
    int fd = install("/bin/sleep", "big");
    long pids[2];

    usys_system_info(&system);
    CHECK_EQ(ftruncate(fd, (off_t)system.total_bytes / 15), 0);
    CHECK(strstr(refusal_of("./big", -ENOMEM), "too large"));
    CHECK_EQ(ftruncate(fd, (off_t)system.total_bytes / 30), 0);
    for (int i = 0; i < 2; i++)
        pids[i] = process_spawn(&options, NULL);
    for (int i = 0; i < 2; i++) {
        CHECK_EQ(process_kill_pid(pids[i], SIGKILL, 0, NULL), 0);
        CHECK_EQ(status_of((int)pids[i]), 128 + SIGKILL);
    }
    CHECK_EQ(close(fd) | unlink("big"), 0);
}

static uint64_t memory_after_runs(int runs)
{
    struct system_info info = {0};

    while (runs--) {
        struct spawn_options options = {.program = "./good", .placement = runs % 2};

        CHECK_EQ(status_of((int)process_spawn(&options, NULL)), 0);
        refusal_of("./cut", -ENOEXEC);
    }
    usys_system_info(&info);
    return info.available_bytes;
}

TEST(the_copies_of_a_program_are_freed)
{
    int good = install("/bin/true", "good");
    int cut = install("/bin/true", "cut");

    CHECK_EQ(pwrite(cut, "\0", 1, 18), 1); /* e_machine */
    CHECK_EQ(ftruncate(good, 1 << 20) | ftruncate(cut, 1 << 20), 0);
    uint64_t before = memory_after_runs(2);
    CHECK(memory_after_runs(6) + (1 << 20) > before);
    CHECK_EQ(close(good) | close(cut) | unlink("good") | unlink("cut"), 0);
}

TEST(a_script_is_given_to_its_interpreter)
{
    char *argv[] = {"script", "7", NULL};
    pid_t pid = 0;

    close(make_file("script", "#!/bin/sh\nexit $1\n"));
    close(make_file("orphan", "#!/usr/bin/env sh\n"));
    CHECK_EQ(posix_spawn(&pid, "script", NULL, NULL, argv, NULL), 0);
    CHECK_EQ(status_of(pid), 7);
    CHECK_EQ(system("PATH=/bin:.; lift script 8"), 8 << 8);
    CHECK_EQ(posix_spawn(&pid, "orphan", NULL, NULL, argv, NULL), ENOENT);
    CHECK_EQ(posix_spawn(&pid, ".", NULL, NULL, argv, NULL), EACCES);
    CHECK_EQ(system("PATH=.:/bin; orphan 2>script"), 127 << 8);
    CHECK_STR(text_of("script"),
              "sh: orphan: its interpreter /usr/bin/env: No such file or directory\n");
    CHECK_EQ(unlink("script") | unlink("orphan"), 0);
}

/* This program has no handlers, so it takes another way than the one that `signals` tests. */
TEST(system_ignores_interrupts_only_meanwhile)
{
    char command[64];
    char *argv[] = {"sh", "-c", "kill -INT $$", NULL};
    pid_t pid = 0;

    sprintf(command, "kill -INT %d; kill -QUIT %d; kill -QUIT $$", getpid(), getpid());
    CHECK_EQ(system(command), SIGQUIT);
    CHECK_EQ(posix_spawnp(&pid, "sh", NULL, NULL, argv, NULL), 0);
    CHECK_EQ(status_of(pid), 128 + SIGINT);
}
