/* A client of Redis and of memcached, on any system. It has one request in flight. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A TCP connection to 127.0.0.1, or -1 with errno. */
int connect_to_port(uint16_t port);

/* Each measures the case `name`, against a server that listens on `port`. */
bool measure_redis_get(const char *name, uint16_t port);
bool measure_redis_set(const char *name, uint16_t port);
bool measure_memcached_get(const char *name, uint16_t port);
