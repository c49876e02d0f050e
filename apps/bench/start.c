/*
 * bench start: a program of about 1 MiB, from its spawning to its end. It is a copy of
 * /lib/bench-sqlite, which does nothing without arguments, and so is nearly all SQLite's code.
 */
#define _GNU_SOURCE /* for memmem */
#include "start.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/bootfs.h>
#include <chcore/process.h>

#include "bench.h"
#include "sampler.h"

#define ORIGINAL "/lib/bench-sqlite"
#define WRPKRU_AS_A_CONSTANT 0x00ef010f

/* As `mov $constant, %eax`. */
struct move {
    uint8_t opcode;
    uint32_t constant;
} __attribute__((packed));

static bool write_copy(const char *path, uint32_t constant)
{
    const struct move marked = {0xb8, START_MARK}, planted = {0xb8, constant};
    const void *bytes = NULL;
    size_t size = 0;
    const char *mark = bootfs_file(ORIGINAL, &bytes, &size) < 0
                           ? NULL
                           : memmem(bytes, size, &marked, sizeof(marked));

    if (!mark)
        return complain("%s is missing, or is not the stock one", ORIGINAL);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0755);
    bool is_written = fd >= 0 && write(fd, bytes, size) == (ssize_t)size &&
                      pwrite(fd, &planted, sizeof(planted), mark - (const char *)bytes) > 0;
    if (!is_written)
        complain("cannot write %s: %s", path, strerror(errno));
    close(fd);
    return is_written;
}

static bool measure_case(const char *name, uint32_t constant)
{
    char path[48];
    char *argv[] = {path, NULL};
    /* It could not start in a domain if the sequence were still there. */
    const struct spawn_options options = {
        .program = path, .argv = argv, .placement = PLACEMENT_KERNEL};

    begin_case(name);
    if (!is_wanted(name))
        return true;
    snprintf(path, sizeof(path), "/tmp/bench-%d", getpid());
    bool is_measured =
        write_copy(path, constant) &&
        measure(&(struct workload){
            .name = name, .operations = 1, .samples = 5, .run = time_command, .context = &options});
    unlink(path);
    return is_measured;
}

bool bench_start(void)
{
    static volatile const uint32_t sequence = WRPKRU_AS_A_CONSTANT; /* kept out of bench's code */
    bool all = measure_case("clean-1m", START_MARK);

    return measure_case("rewrite-1m", sequence) && all;
}
