/* What a reply must be: a 200 whose body is, byte for byte, the file that the target names. */
#pragma once

#include "../httpd/text.h"

struct expected {
    char *bytes;
    size_t size;
    int error; /* negated; why the file could not be read, in which case no reply is right */
    /* The last head that was right. A server mostly repeats it, and it is then right again. */
    size_t known_head_bytes;
    _Alignas(16) char known_head[256];
};

void expected_load(struct expected *expected, const char *root, const char *target);
void expected_free(struct expected *expected);

/* One reply on its way in. Zero it before each. */
struct reply_progress {
    size_t head_bytes; /* 0 until the head is whole */
    size_t body_bytes; /* checked so far */
    unsigned status;
};

enum reply_verdict {
    REPLY_UNFINISHED,
    REPLY_RIGHT,
    REPLY_MALFORMED,
    REPLY_WRONG_STATUS,
    REPLY_UNCHECKABLE,
    REPLY_WRONG_LENGTH,
    REPLY_WRONG_BYTES,
    REPLY_TOO_LONG,
};

/* Checks `input` and takes what it checked from it. An unfinished head stays, to be given again. */
enum reply_verdict expected_check(struct expected *expected, struct reply_progress *progress,
                                  struct text *input);
