/* From a request's target to a file's name. This is what keeps requests inside the site. */
#pragma once

#include "status.h"
#include "text.h"

#define HTTP_MAX_PATH_BYTES 1024 /* after decoding; then 414 */
#define HTTP_INDEX_NAME "index.html"

struct http_path {
    /* Starts with a slash, and has no empty, "." or ".." segment. It may end with a slash. */
    char name[HTTP_MAX_PATH_BYTES + sizeof(HTTP_INDEX_NAME)];
    size_t length;
    struct text query; /* from the '?' on, still escaped; points into the target */
};

/*
 * Takes "/path?query" or "http://host/path?query". Escapes are decoded once, before segments are
 * looked at. Gives HTTP_OK, HTTP_TARGET_TOO_LONG, or HTTP_BAD_REQUEST for a broken escape, a NUL or
 * a ".." that would leave the root.
 */
enum http_status http_decode_path(struct text target, struct http_path *path);

/* Appends HTTP_INDEX_NAME if the path ends with a slash, and says whether it did. */
bool http_add_index(struct http_path *path);

/* Escapes a name for use as a target, and gives the end of `out`: up to three bytes for each. */
char *http_encode_path(char *out, struct text name);
