/* Writes replies. Each function gives the end of what it wrote: at most REPLY_MAX_BYTES. */
#pragma once

#include "request.h"
#include "site.h"

/* The longest is a redirect, which repeats the path, escaped, and the query. */
#define REPLY_MAX_BYTES (1024 + 3 * HTTP_MAX_PATH_BYTES + HTTP_MAX_LINE_BYTES)

/* The head that goes before a file's bytes. */
char *reply_file_head(char *out, const struct http_request *request, const struct site_file *file);

/* A whole reply that sends the client to `directory` with a slash after it. */
char *reply_redirect(char *out, const struct http_request *request,
                     const struct http_path *directory);

/* A whole reply that has the client use the copy that it holds. */
char *reply_not_modified(char *out, const struct http_request *request);

/* A whole reply that explains `status`. */
char *reply_error(char *out, const struct http_request *request, enum http_status status);
