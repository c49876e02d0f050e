#include "site.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform.h"

#define MAX_ROOT_BYTES 1024
#define SYSTEM_PAGE SITE_DEFAULT_ROOT "/system.html" /* made on demand, unless it is a file */
#define UTF8 "; charset=utf-8"
/* clang-format off */
#define TYPE(extension, type) {{extension, sizeof(extension) - 1}, {type, sizeof(type) - 1}}
/* clang-format on */

static const struct {
    struct text extension;
    struct text type;
} types[] = {
    TYPE("html", "text/html" UTF8),
    TYPE("htm", "text/html" UTF8),
    TYPE("css", "text/css" UTF8),
    TYPE("js", "text/javascript" UTF8),
    TYPE("mjs", "text/javascript" UTF8),
    TYPE("txt", "text/plain" UTF8),
    TYPE("md", "text/markdown" UTF8),
    TYPE("csv", "text/csv" UTF8),
    TYPE("json", "application/json"),
    TYPE("xml", "application/xml"),
    TYPE("pdf", "application/pdf"),
    TYPE("wasm", "application/wasm"),
    TYPE("zip", "application/zip"),
    TYPE("gz", "application/gzip"),
    TYPE("png", "image/png"),
    TYPE("jpg", "image/jpeg"),
    TYPE("jpeg", "image/jpeg"),
    TYPE("gif", "image/gif"),
    TYPE("webp", "image/webp"),
    TYPE("svg", "image/svg+xml"),
    TYPE("ico", "image/x-icon"),
    TYPE("woff2", "font/woff2"),
    TYPE("mp3", "audio/mpeg"),
    TYPE("mp4", "video/mp4"),
};

/* The root, followed by the path last opened. */
static char full_name[MAX_ROOT_BYTES + sizeof(struct http_path)];
static size_t root_length;

int site_set_root(const char *directory)
{
    struct stat status;
    size_t length = strlen(directory);

    if (length > MAX_ROOT_BYTES)
        return -ENAMETOOLONG;
    if (stat(directory, &status) < 0)
        return -errno;
    if (!S_ISDIR(status.st_mode))
        return -ENOTDIR;
    memcpy(full_name, directory, length + 1);
    root_length = length;
    return 0;
}

static struct text content_type(const struct http_path *path)
{
    size_t start = path->length;
    while (path->name[start - 1] != '.' && path->name[start - 1] != '/')
        start--;

    if (path->name[start - 1] == '.') {
        struct text extension = {path->name + start, path->length - start};
#pragma GCC unroll 32 /* so that each comparison is with constants */
        for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++)
            if (text_matches(extension, types[i].extension))
                return types[i].type;
    }
    return TEXT("application/octet-stream");
}

static enum http_status status_of_error(int error)
{
    switch (error) {
    case ENOENT:
    case ENOTDIR:
    case ENAMETOOLONG:
        return HTTP_NOT_FOUND;
    case EACCES:
    case EPERM:
        return HTTP_FORBIDDEN;
    case EMFILE:
    case ENFILE:
    case ENOMEM:
        return HTTP_UNAVAILABLE;
    default:
        return HTTP_SERVER_ERROR;
    }
}

static enum http_status make_system_page(const struct http_path *path, struct site_file *file)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);

    if (!out)
        return HTTP_UNAVAILABLE;
    platform_describe_system(out);
    bool has_failed = ferror(out);
    if (fclose(out) != 0 || has_failed) {
        free(bytes);
        return HTTP_UNAVAILABLE;
    }
    *file = (struct site_file){-1, size, 0, content_type(path), bytes};
    return HTTP_OK;
}

enum http_status site_open(struct http_path *path, struct site_file *file)
{
    bool is_index = http_add_index(path);
    memcpy(full_name + root_length, path->name, path->length + 1);

    int fd = open(full_name, O_RDONLY | O_NONBLOCK);
    if (fd < 0 && errno == ENOENT && strcmp(full_name, SYSTEM_PAGE) == 0)
        return make_system_page(path, file);
    if (fd < 0)
        return status_of_error(errno);

    struct stat status;
    if (fstat(fd, &status) < 0) {
        close(fd);
        return HTTP_SERVER_ERROR;
    }
    if (!S_ISREG(status.st_mode)) {
        close(fd);
        return S_ISDIR(status.st_mode) && !is_index ? HTTP_MOVED : HTTP_NOT_FOUND;
    }
    *file =
        (struct site_file){fd, (uint64_t)status.st_size, status.st_mtime, content_type(path), NULL};
    return HTTP_OK;
}

ssize_t site_read(const struct site_file *file, uint64_t left, char *to, size_t size)
{
    if (!file->bytes)
        return read(file->fd, to, size);
    memcpy(to, file->bytes + (file->size - left), size);
    return (ssize_t)size;
}

void site_close(const struct site_file *file)
{
    if (file->bytes)
        free(file->bytes);
    else
        close(file->fd);
}
