/* The files being served. Nothing is cached, so a reply always shows the file as it is now. */
#pragma once

#include <sys/types.h>

#include "path.h"

#define SITE_DEFAULT_ROOT "/www"

struct site_file {
    int fd; /* unless there are `bytes` */
    uint64_t size;
    time_t modified;  /* 0 if not known, as for the files of the boot image */
    struct text type; /* for Content-Type */
    char *bytes;      /* of a page that was made just now */
};

/* Chooses the directory to serve. Gives 0 or a negated error. */
int site_set_root(const char *directory);

/* Gives HTTP_OK with the file open, HTTP_MOVED for a directory without its slash, or an error. */
enum http_status site_open(struct http_path *path, struct site_file *file);

/* As read(), for the next `size` of the `left` bytes that have not been read yet. */
ssize_t site_read(const struct site_file *file, uint64_t left, char *to, size_t size);
void site_close(const struct site_file *file);
