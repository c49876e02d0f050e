/* What the cases' children do. Each is started as `accounts as ROLE [ARGUMENT]`. */
#pragma once

#include <chcore/service.h>

#define PROGRAM "accounts"
#define SERVER "accounts"

/* The first word of a call to SERVER. */
enum {
    CALL_TOUCH,      /* uses as many bytes of stack as the second word says */
    CALL_TAKE_OFFER, /* accepts a capability, and drops it */
};

/* The status of `work` if it made fewer requests than the one that was to be refused. */
#define STATUS_NOT_REFUSED 42

int play(const char *role, long argument);
