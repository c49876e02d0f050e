#include "expected.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../httpd/path.h"

static int read_whole(int fd, struct expected *expected)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return -errno;
    if (S_ISDIR(status.st_mode))
        return -EISDIR;

    size_t size = (size_t)status.st_size;
    expected->bytes = malloc(size + 1);
    if (!expected->bytes)
        return -ENOMEM;
    while (expected->size < size) {
        ssize_t got = read(fd, expected->bytes + expected->size, size - expected->size);
        if (got <= 0)
            return got < 0 ? -errno : -EIO;
        expected->size += (size_t)got;
    }
    return 0;
}

static int open_target(const char *root, const char *target)
{
    struct http_path path;
    char name[2 * sizeof(path.name)];

    if (http_decode_path(text_of(target), &path) != HTTP_OK)
        return -EINVAL;
    http_add_index(&path);
    if ((size_t)snprintf(name, sizeof(name), "%s%s", root, path.name) >= sizeof(name))
        return -ENAMETOOLONG;
    int fd = open(name, O_RDONLY);
    return fd < 0 ? -errno : fd;
}

void expected_load(struct expected *expected, const char *root, const char *target)
{
    *expected = (struct expected){0};
    int fd = open_target(root, target);
    if (fd < 0) {
        expected->error = fd;
        return;
    }
    expected->error = read_whole(fd, expected);
    close(fd);
}

void expected_free(struct expected *expected)
{
    free(expected->bytes);
}

static bool parse_status_line(struct text line, unsigned *status)
{
    const struct text version = TEXT("HTTP/1.1 ");
    struct text code;
    uint64_t number;

    if (line.length < version.length || memcmp(line.at, version.at, version.length) != 0)
        return false;
    line = text_after(line, version.length);
    text_split(&line, ' ', &code);
    if (code.length != 3 || !text_to_number(code, &number))
        return false;
    *status = (unsigned)number;
    return true;
}

static enum reply_verdict check_head(const struct expected *expected,
                                     struct reply_progress *progress, struct text input)
{
    struct text rest = input;
    struct text line;
    uint64_t length = UINT64_MAX;

    if (!text_take_line(&rest, &line))
        return REPLY_UNFINISHED;
    if (!parse_status_line(line, &progress->status))
        return REPLY_MALFORMED;
    if (progress->status != HTTP_OK)
        return REPLY_WRONG_STATUS;
    if (expected->error)
        return REPLY_UNCHECKABLE;

    while (text_take_line(&rest, &line)) {
        const struct text name = TEXT("content-length:");
        if (line.length == 0) {
            progress->head_bytes = input.length - rest.length;
            return length == expected->size ? REPLY_RIGHT : REPLY_WRONG_LENGTH;
        }
        if (line.length >= name.length && line.at[name.length - 1] == ':' &&
            text_matches((struct text){line.at, name.length}, name) &&
            !text_to_number(text_trim(text_after(line, name.length)), &length))
            return REPLY_MALFORMED;
    }
    return REPLY_UNFINISHED;
}

static enum reply_verdict recognize_head(struct expected *expected, struct reply_progress *progress,
                                         struct text input)
{
    struct text known = {expected->known_head, expected->known_head_bytes};

    if (known.length && text_starts(input, known)) {
        progress->status = HTTP_OK;
        progress->head_bytes = known.length;
        return REPLY_RIGHT;
    }
    enum reply_verdict verdict = check_head(expected, progress, input);
    if (verdict == REPLY_RIGHT && progress->head_bytes <= sizeof(expected->known_head)) {
        expected->known_head_bytes = progress->head_bytes;
        memcpy(expected->known_head, input.at, progress->head_bytes);
    }
    return verdict;
}

enum reply_verdict expected_check(struct expected *expected, struct reply_progress *progress,
                                  struct text *input)
{
    if (!progress->head_bytes) {
        enum reply_verdict verdict = recognize_head(expected, progress, *input);
        if (verdict != REPLY_RIGHT)
            return verdict;
        *input = text_after(*input, progress->head_bytes);
    }
    if (input->length > expected->size - progress->body_bytes)
        return REPLY_TOO_LONG;
    if (memcmp(input->at, expected->bytes + progress->body_bytes, input->length) != 0)
        return REPLY_WRONG_BYTES;
    progress->body_bytes += input->length;
    *input = text_after(*input, input->length);
    return progress->body_bytes == expected->size ? REPLY_RIGHT : REPLY_UNFINISHED;
}
