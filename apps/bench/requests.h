/* The measured part of `bench http`, on any system that runs httpd on port 80. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* With `close`, each request has a connection of its own. */
bool measure_requests(const char *name, bool close);

/* The same requests on one connection, to another server of /www. */
bool measure_keepalive(const char *name, uint16_t port);
