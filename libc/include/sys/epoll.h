/* epoll, with Linux's numbers and errors. See docs/events.md. */
#pragma once

#include <stdint.h>
#include <sys/_sigset.h>

#define EPOLL_CLOEXEC 0x40000 /* O_CLOEXEC */

#define EPOLL_CTL_ADD 1
#define EPOLL_CTL_DEL 2
#define EPOLL_CTL_MOD 3

#define EPOLLIN 0x001
#define EPOLLPRI 0x002
#define EPOLLOUT 0x004
#define EPOLLERR 0x008
#define EPOLLHUP 0x010
#define EPOLLRDNORM EPOLLIN
#define EPOLLWRNORM EPOLLOUT
#define EPOLLRDHUP 0x2000
#define EPOLLEXCLUSIVE (1U << 28) /* lets one or more waiters be woken; here all are */
#define EPOLLONESHOT (1U << 30)
#define EPOLLET (1U << 31)

typedef union epoll_data {
    void *ptr;
    int fd;
    uint32_t u32;
    uint64_t u64;
} epoll_data_t;

struct epoll_event {
    uint32_t events;
    epoll_data_t data;
} __attribute__((__packed__));

int epoll_create(int size);
int epoll_create1(int flags);
int epoll_ctl(int epoll, int operation, int fd, struct epoll_event *event);
int epoll_wait(int epoll, struct epoll_event *events, int most, int timeout_ms);
int epoll_pwait(int epoll, struct epoll_event *events, int most, int timeout_ms,
                const __sigset_t *mask);
