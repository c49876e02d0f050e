/* What the parts of fs-image share. An error ends the program with one line that says why. */
#pragma once

#include <sys/stat.h>

#include "servers/fs/core/volume.h"

#define NS_PER_SECOND 1000000000

/* A file of the host, as the core's device. */
struct image {
    struct device device;
    int fd;
    struct stat status;
    struct volume *volume;
};

void image_open(struct image *image, const char *path, bool read_only);
void image_mount(struct image *image);
int64_t host_clock(void);

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Gives `result`, of a call on the volume about `path`, unless it is an error. */
long image_must(const struct image *image, long result, const char *path);

/* Gives `result`, of a call on the host about `path`, unless it is negative. */
long host_must(long result, const char *path);

/* A new string. */
char *join(const char *directory, const char *name);

/* Both keep permissions, times, holes and hard links. */
void copy_in(struct image *image, const char *directory);
void copy_out(struct image *image, const char *directory);
