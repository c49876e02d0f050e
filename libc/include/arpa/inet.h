/* IP addresses to and from text. */
#pragma once

#include <netinet/in.h>

/* AF_INET, with exactly four decimal parts and no leading zeros; or AF_INET6. */
int inet_pton(int family, const char *text, void *address);
const char *inet_ntop(int family, const void *address, char *text, socklen_t size);

/* The older notation too: one to four parts, each decimal, octal or hexadecimal. */
int inet_aton(const char *text, struct in_addr *address);
in_addr_t inet_addr(const char *text);

/* The text lasts until the next call from any thread. */
char *inet_ntoa(struct in_addr address);
