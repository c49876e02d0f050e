/* The parser of a request's head: the request line and the fields, up to the empty line. */
#pragma once

#include "status.h"
#include "text.h"

#define HTTP_MAX_LINE_BYTES 8192  /* the request line, without its ending; then 414 */
#define HTTP_MAX_HEAD_BYTES 16384 /* the whole head, line endings included; then 431 */
#define HTTP_MAX_BODY_BYTES 65536 /* then 413 */

enum http_method {
    HTTP_OTHER_METHOD,
    HTTP_GET,
    HTTP_HEAD,
};

struct http_request {
    enum http_method method;
    struct text target; /* points into the input */
    size_t head_bytes;  /* how much of the input the head took */
    size_t body_bytes;  /* what follows it, for the server to skip */
    bool is_http_1_0;
    bool is_conditional; /* it has a field for conditions.h */
    bool keep_alive; /* the client wants to go on, and where its next request starts is certain */
};

/*
 * Gives HTTP_OK for a GET or HEAD, HTTP_INCOMPLETE, or the status to refuse with. It keeps no
 * state: call it again when the input has grown. The verdict does not depend on how the input was
 * cut up, and HTTP_MAX_HEAD_BYTES of input always get one.
 */
enum http_status http_parse_request(struct text input, struct http_request *request);
