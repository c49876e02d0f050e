/* The measured part of `bench http`, on any system that runs httpd on port 80. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* With `close`, each request has a connection of its own. */
bool measure_requests(const char *name, bool close);

/* The same requests, to another server of /www. The second keeps its one connection. */
bool measure_requests_on(const char *name, uint16_t port, bool close);
bool measure_keepalive(const char *name, uint16_t port);
