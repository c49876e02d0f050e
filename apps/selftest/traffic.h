/* A thread that keeps httpd busy, and checks every reply, for as long as the cases run. */
#pragma once

#include <stdint.h>

/* Gives 0 or a negated error. */
int traffic_start(void);

/* Waits for a reply to a request that is made from now on. Gives NULL, or what went wrong. */
const char *traffic_check(void);

/* How many requests have been answered. */
uint64_t traffic_requests(void);

void traffic_stop(void);
