/*
 * The server's file system on the host, for `chcore mkfs`, `fsck` and `extract`, which check the
 * arguments and lock the image.
 *
 *     fs-image mkfs IMAGE [DIRECTORY]     IMAGE has its size already
 *     fs-image fsck IMAGE
 *     fs-image extract IMAGE DIRECTORY
 *
 * Each prints how many files and directories the image has, and its used and total bytes.
 */
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "image.h"

static void make(struct image *image, const char *path, const char *directory)
{
    uint64_t id = 0;

    image_open(image, path, false);
    host_must(getrandom(&id, sizeof(id), 0), "getrandom");

    int error = volume_format(&image->device, id, host_clock());
    if (error < 0)
        die("cannot format it: %s", strerror(-error));
    image_mount(image);
    if (directory)
        copy_in(image, directory);
    image_must(image, volume_checkpoint(image->volume), path);
    host_must(fsync(image->fd), path);
}

int main(int argc, char **argv)
{
    struct image image;

    if ((argc == 3 || argc == 4) && strcmp(argv[1], "mkfs") == 0) {
        make(&image, argv[2], argv[3]);
    } else if (argc >= 3 && strcmp(argv[1], argc == 3 ? "fsck" : "extract") == 0) {
        image_open(&image, argv[2], true);
        image_mount(&image);
        if (argc > 3)
            copy_out(&image, argv[3]);
    } else {
        die("this program is run by `chcore mkfs`, `fsck` and `extract`");
    }

    struct volume_usage usage = volume_usage(image.volume);
    printf("%u %llu %llu\n", usage.inodes - usage.free_inodes - 1,
           (unsigned long long)(usage.blocks - usage.free_blocks) * DISK_BLOCK,
           (unsigned long long)usage.blocks * DISK_BLOCK);
    volume_free(image.volume);
    return 0;
}
