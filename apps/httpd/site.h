/* The files being served. Nothing is cached, so a reply always shows the file as it is now. */
#pragma once

#include "path.h"

struct site_file {
    int fd; /* for the caller to close */
    uint64_t size;
    struct text type; /* for Content-Type */
};

/* Chooses the directory to serve. Gives 0 or a negated error. */
int site_set_root(const char *directory);

/* Gives HTTP_OK with the file open, HTTP_MOVED for a directory without its slash, or an error. */
enum http_status site_open(struct http_path *path, struct site_file *file);
