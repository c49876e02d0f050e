/* What the cases share, besides the network's helpers. */
#pragma once

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/un.h>

#include <child.h>

#include "../net/helpers.h"

/* An epoll that watches one descriptor, whose number is the watch's data. */
int epoll_on(int fd, uint32_t events);
int watch(int epoll, int operation, int fd, uint32_t events);

/* The events of the one watch that is ready within the time, or 0. */
uint32_t next_events(int epoll, int timeout_ms);

/* Sends one byte with descriptors. The second gives one descriptor, or -1 if none came. */
ssize_t send_descriptors(int socket, const int *fds, size_t count);
int receive_descriptor(int socket);

/* Starts this program in a role, with `fd` as its descriptor CHILD_FD. */
#define CHILD_FD 40
pid_t start_role(const char *role, int fd);

/* The calls that this process has made to a server so far. */
uint64_t calls_to(const char *server);
