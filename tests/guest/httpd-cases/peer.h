/* A plain blocking HTTP client that shares no code with httpd. test_httpd.py supplies the files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PORT 80
#define IMPATIENT_PORT 8081 /* httpd -t 1 /www/dir */
#define BIG_BYTES 1000003   /* of /big.bin, whose byte i is i % 251 */

#define GET(target) "GET " target " HTTP/1.1\r\nHost: h\r\n\r\n"

struct reply {
    int status; /* 0 if no whole head came */
    size_t length;
    char head[2048];
    char body[2048];
};

/* Each fails the case if it cannot do its job. */
int peer_connect(int port);
void peer_send(int fd, const char *text);
struct reply peer_read_head(int fd);
struct reply peer_read(int fd);

/* One request, on a connection of its own. */
struct reply peer_ask(const char *request);

/* Whether the stream ends here, in good order. */
bool peer_sees_end(int fd);
