/* The statuses that httpd can answer with: STATUS(name, code, phrase, what the error page says). */
#pragma once

#define HTTP_STATUSES(STATUS)                                                                      \
    STATUS(OK, 200, "OK", "")                                                                      \
    STATUS(MOVED, 301, "Moved Permanently", "A directory's address ends with a slash.")            \
    STATUS(NOT_MODIFIED, 304, "Not Modified", "")                                                  \
    STATUS(BAD_REQUEST, 400, "Bad Request",                                                        \
           "The request is malformed, lacks a valid Host, or names a path outside the site.")      \
    STATUS(FORBIDDEN, 403, "Forbidden", "The server may not read that file.")                      \
    STATUS(NOT_FOUND, 404, "Not Found", "There is no such file.")                                  \
    STATUS(BAD_METHOD, 405, "Method Not Allowed", "Use GET or HEAD.")                              \
    STATUS(TIMEOUT, 408, "Request Timeout", "The request did not arrive in time.")                 \
    STATUS(LENGTH_REQUIRED, 411, "Length Required", "A request's body needs a Content-Length.")    \
    STATUS(PRECONDITION_FAILED, 412, "Precondition Failed", "The file is not the one asked for.")  \
    STATUS(BODY_TOO_LARGE, 413, "Content Too Large", "The request's body is too large.")           \
    STATUS(TARGET_TOO_LONG, 414, "URI Too Long", "The request line or its path is too long.")      \
    STATUS(HEAD_TOO_LARGE, 431, "Request Header Fields Too Large", "The fields are too large.")    \
    STATUS(SERVER_ERROR, 500, "Internal Server Error", "The file could not be read.")              \
    STATUS(UNKNOWN_CODING, 501, "Not Implemented",                                                 \
           "The server does not know that transfer coding.")                                       \
    STATUS(UNAVAILABLE, 503, "Service Unavailable", "The server is out of memory or descriptors.") \
    STATUS(BAD_VERSION, 505, "HTTP Version Not Supported", "Use HTTP/1.1 or HTTP/1.0.")

enum http_status {
    HTTP_INCOMPLETE, /* no verdict until more bytes come */
#define STATUS(name, code, phrase, advice) HTTP_##name = (code),
    HTTP_STATUSES(STATUS)
#undef STATUS
};
