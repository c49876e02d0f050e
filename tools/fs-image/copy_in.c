/* From a directory of the host into a new image. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "image.h"

#define GUEST_PATH_MAX (1023 - sizeof("/data") + 1)

/* A file with several names, and the first that it got in the image. */
struct linked {
    dev_t device;
    ino_t inode;
    char path[];
};

static int compare_linked(const void *left, const void *right)
{
    const struct linked *a = left;
    const struct linked *b = right;

    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return a->inode < b->inode ? -1 : a->inode > b->inode;
}

/* NULL the first time that a file is met. */
static const char *earlier_name(const struct stat *status, const char *path)
{
    static void *seen;
    size_t size = strlen(path) + 1;
    struct linked *key = malloc(sizeof(*key) + size);

    if (!key)
        die("out of memory");
    *key = (struct linked){status->st_dev, status->st_ino};
    memcpy(key->path, path, size);

    struct linked **found = tsearch(key, &seen, compare_linked);
    if (!found)
        die("out of memory");
    if (*found == key)
        return NULL;
    free(key);
    return (*found)->path;
}

static void copy_bytes(struct image *image, const char *source, uint32_t inode)
{
    static const unsigned char zeros[DISK_BLOCK];
    unsigned char bytes[DISK_BLOCK];
    int fd = host_must(open(source, O_RDONLY), source);
    uint64_t end = 0;

    for (size_t size; (size = host_must(read(fd, bytes, sizeof(bytes)), source)); end += size) {
        if (memcmp(bytes, zeros, size) == 0) {
            /* The rest of a hole need not be read. With no data after it, the seek fails. */
            off_t next = lseek(fd, (off_t)(end + size), SEEK_DATA);
            if (next < 0 && errno == ENXIO)
                next = lseek(fd, 0, SEEK_END);
            size = host_must(next, source) - end;
            continue;
        }
        for (uint64_t at = end; at < end + size;)
            image_must(image,
                       volume_write(image->volume, inode, bytes + (at - end), end + size - at, &at),
                       source);
    }
    image_must(image, volume_truncate(image->volume, inode, end), source);
    close(fd);
}

static int64_t to_ns(struct timespec time)
{
    int64_t most = INT64_MAX / NS_PER_SECOND - 1;
    int64_t seconds = time.tv_sec > most ? most : time.tv_sec < -most ? -most : time.tv_sec;

    return seconds * NS_PER_SECOND + time.tv_nsec;
}

static void copy_entries(struct image *image, const char *source, const char *target);

static void copy_entry(struct image *image, const char *source, const char *target)
{
    struct volume *volume = image->volume;
    struct stat status;

    host_must(lstat(source, &status), source);
    if (status.st_dev == image->status.st_dev && status.st_ino == image->status.st_ino)
        return; /* the image is being made inside the directory */
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        die("%s is a %s; an image holds only files and directories", source,
            S_ISLNK(status.st_mode) ? "symbolic link" : "special file");
    if (strlen(target) > GUEST_PATH_MAX)
        die("%s: its path is too long for ChCore", source);

    bool is_file = S_ISREG(status.st_mode);
    const char *earlier = is_file && status.st_nlink > 1 ? earlier_name(&status, target) : NULL;
    if (earlier) {
        image_must(image, volume_link(volume, DISK_ROOT, earlier, DISK_ROOT, target), source);
        return;
    }
    if (!is_file)
        image_must(image, volume_make_directory(volume, DISK_ROOT, target, status.st_mode), source);

    uint32_t inode = image_must(
        image, volume_open(volume, DISK_ROOT, target, is_file ? VOLUME_CREATE : 0, status.st_mode),
        source);
    if (is_file)
        copy_bytes(image, source, inode);
    else
        copy_entries(image, source, target);

    int64_t times[] = {to_ns(status.st_atim), to_ns(status.st_mtim)};
    image_must(image, volume_set_attributes(volume, inode, NULL, &times[0], &times[1]), source);
    image_must(image, volume_close(volume, inode), source);
}

static int is_not_a_dot(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static void copy_entries(struct image *image, const char *source, const char *target)
{
    struct dirent **entries = NULL;
    int count = host_must(scandir(source, &entries, is_not_a_dot, alphasort), source);

    for (int i = 0; i < count; i++) {
        char *from = join(source, entries[i]->d_name);
        char *to = join(target, entries[i]->d_name);

        copy_entry(image, from, to);
        free(from);
        free(to);
        free(entries[i]);
    }
    free(entries);
}

void copy_in(struct image *image, const char *directory)
{
    copy_entries(image, directory, "");
}
