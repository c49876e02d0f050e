/*
 * `files_scale bytes MIB` and `files_scale files COUNT` print what each phase costs in /tmp, in
 * clock ticks, and how much more memory fs and ramdisk have at the peak.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chcore/fs.h>
#include <chcore/process.h>

#define PIECE_BYTES 0x10000
#define PIECES_PER_MIB 16
#define SMALL_FILE_BYTES 100

static char piece[PIECE_BYTES];

static void must(bool held)
{
    if (!held) {
        perror("files_scale");
        exit(1);
    }
}

static uint64_t server_memory(void)
{
    struct process_entry fs = {0};
    struct process_entry ramdisk = {0};

    must(process_describe(process_find("fs", NULL), &fs) >= 0);
    must(process_describe(process_find("ramdisk", NULL), &ramdisk) >= 0);
    return fs.info.resident_bytes + ramdisk.info.resident_bytes;
}

static const char *name_of(long file)
{
    static char path[32];

    snprintf(path, sizeof(path), "/tmp/%06ld", file);
    return path;
}

struct shape {
    long files;
    long pieces; /* of each */
    long piece_bytes;
};

static void write_file(long file, const struct shape *shape)
{
    int fd = open(name_of(file), O_WRONLY | O_CREAT | O_EXCL, 0644);

    for (long i = 0; i < shape->pieces; i++) {
        memcpy(piece, &(long){file + i}, sizeof(long));
        must(write(fd, piece, shape->piece_bytes) == shape->piece_bytes);
    }
    must(close(fd) == 0);
}

static void read_file(long file, const struct shape *shape)
{
    int fd = open(name_of(file), O_RDONLY);

    for (long i = 0; i < shape->pieces; i++) {
        must(read(fd, piece, PIECE_BYTES) == shape->piece_bytes);
        must(memcmp(piece, &(long){file + i}, sizeof(long)) == 0);
    }
    must(close(fd) == 0);
}

static void remove_file(long file, const struct shape *shape)
{
    (void)shape;
    must(unlink(name_of(file)) == 0);
}

/* Each phase begins with an empty cache and ends with a sync, whatever its size. */
static uint64_t phase(void (*act)(long, const struct shape *), const struct shape *shape)
{
    must(fs_set_page_cache(false) == 0 && fs_set_page_cache(true) == 0);

    uint64_t start = clock_ticks();
    for (long file = 0; file < shape->files; file++)
        act(file, shape);
    must(fs_sync_all() == 0);
    return clock_ticks() - start;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;

    long amount = strtol(argv[2], NULL, 10);
    struct shape shape = strcmp(argv[1], "files") == 0
                             ? (struct shape){amount, 1, SMALL_FILE_BYTES}
                             : (struct shape){1, amount * PIECES_PER_MIB, PIECE_BYTES};
    must(access("/tmp", F_OK) == 0);

    unsigned long long before = server_memory();
    unsigned long long writing = phase(write_file, &shape);
    unsigned long long reading = phase(read_file, &shape);
    unsigned long long memory = server_memory() - before;
    unsigned long long removing = phase(remove_file, &shape);
    printf("{\"write\":%llu,\"read\":%llu,\"remove\":%llu,\"memory_bytes\":%llu}\n", writing,
           reading, removing, memory);
    return 0;
}
