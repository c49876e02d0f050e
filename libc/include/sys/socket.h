/* BSD sockets: IPv4 and the Unix domain, with Linux's numbers and errors. See docs/network.md. */
#pragma once

#include <sys/time.h>
#include <sys/types.h>
#include <sys/uio.h>

#define _SOCKLEN_T_DECLARED
typedef unsigned int socklen_t;
typedef unsigned short sa_family_t;

struct sockaddr {
    sa_family_t sa_family;
    char sa_data[14];
};

struct sockaddr_storage {
    sa_family_t ss_family;
    char ss_padding[118];
    unsigned long ss_alignment;
};

struct linger {
    int l_onoff;
    int l_linger; /* seconds */
};

struct ucred {
    pid_t pid;
    uid_t uid;
    gid_t gid;
};

/* The only ancillary data is SCM_RIGHTS, on a Unix-domain socket. */
struct msghdr {
    void *msg_name;
    socklen_t msg_namelen;
    struct iovec *msg_iov;
    size_t msg_iovlen;
    void *msg_control;
    size_t msg_controllen;
    int msg_flags;
};

struct cmsghdr {
    size_t cmsg_len;
    int cmsg_level;
    int cmsg_type;
};

#define SCM_RIGHTS 1

#define CMSG_ALIGN(length) (((length) + sizeof(size_t) - 1) & ~(sizeof(size_t) - 1))
#define CMSG_LEN(length) (sizeof(struct cmsghdr) + (length))
#define CMSG_SPACE(length) (sizeof(struct cmsghdr) + CMSG_ALIGN(length))
#define CMSG_DATA(header) ((unsigned char *)(header) + sizeof(struct cmsghdr))
#define CMSG_FIRSTHDR(message) __cmsg_at(message, 0)
#define CMSG_NXTHDR(message, header) __cmsg_after(message, header)

static __inline struct cmsghdr *__cmsg_at(const struct msghdr *__message, size_t __offset)
{
    if (__message->msg_controllen < sizeof(struct cmsghdr) ||
        __offset > __message->msg_controllen - sizeof(struct cmsghdr))
        return (struct cmsghdr *)0;
    return (struct cmsghdr *)(void *)((char *)__message->msg_control + __offset);
}

static __inline struct cmsghdr *__cmsg_after(const struct msghdr *__message,
                                             const struct cmsghdr *__header)
{
    size_t __offset = (size_t)((const char *)__header - (const char *)__message->msg_control);

    if (__header->cmsg_len < sizeof(struct cmsghdr) ||
        __header->cmsg_len > __message->msg_controllen)
        return (struct cmsghdr *)0;
    return __cmsg_at(__message, __offset + CMSG_ALIGN(__header->cmsg_len));
}

/* AF_INET6 is named so that portable programs compile, and fall back at EAFNOSUPPORT. */
#define AF_UNSPEC 0
#define AF_UNIX 1
#define AF_LOCAL AF_UNIX
#define AF_INET 2
#define AF_INET6 10
#define PF_UNSPEC AF_UNSPEC
#define PF_UNIX AF_UNIX
#define PF_LOCAL AF_UNIX
#define PF_INET AF_INET
#define PF_INET6 AF_INET6

#define SOCK_STREAM 1
#define SOCK_DGRAM 2
#define SOCK_RAW 3 /* refused, as is the next */
#define SOCK_RDM 4
#define SOCK_SEQPACKET 5
#define SOCK_NONBLOCK 0x4000 /* O_NONBLOCK */
#define SOCK_CLOEXEC 0x40000 /* O_CLOEXEC */

#define SOMAXCONN 255

#define SOL_SOCKET 1
#define SO_REUSEADDR 2
#define SO_TYPE 3
#define SO_ERROR 4
#define SO_BROADCAST 6
#define SO_SNDBUF 7
#define SO_RCVBUF 8
#define SO_KEEPALIVE 9
#define SO_LINGER 13
#define SO_PEERCRED 17
#define SO_RCVLOWAT 18 /* refused with ENOPROTOOPT, as is the next */
#define SO_SNDLOWAT 19
#define SO_RCVTIMEO 20
#define SO_SNDTIMEO 21
#define SO_ACCEPTCONN 30

#define MSG_OOB 0x1 /* refused with EOPNOTSUPP */
#define MSG_PEEK 0x2
#define MSG_CTRUNC 0x8
#define MSG_TRUNC 0x20
#define MSG_DONTWAIT 0x40
#define MSG_EOR 0x80
#define MSG_WAITALL 0x100
#define MSG_NOSIGNAL 0x4000
#define MSG_MORE 0x8000 /* a hint, which is not taken */
#define MSG_CMSG_CLOEXEC 0x40000000

#define SHUT_RD 0
#define SHUT_WR 1
#define SHUT_RDWR 2

int socket(int domain, int type, int protocol);
int socketpair(int domain, int type, int protocol, int fds[2]);
int bind(int fd, const struct sockaddr *address, socklen_t length);
int listen(int fd, int backlog);
int accept(int fd, struct sockaddr *address, socklen_t *length);
int accept4(int fd, struct sockaddr *address, socklen_t *length, int flags);
int connect(int fd, const struct sockaddr *address, socklen_t length);
int shutdown(int fd, int how);
int getsockname(int fd, struct sockaddr *address, socklen_t *length);
int getpeername(int fd, struct sockaddr *address, socklen_t *length);
int getsockopt(int fd, int level, int name, void *value, socklen_t *length);
int setsockopt(int fd, int level, int name, const void *value, socklen_t length);

ssize_t send(int fd, const void *bytes, size_t size, int flags);
ssize_t sendto(int fd, const void *bytes, size_t size, int flags, const struct sockaddr *address,
               socklen_t length);
ssize_t sendmsg(int fd, const struct msghdr *message, int flags);
ssize_t recv(int fd, void *bytes, size_t size, int flags);
ssize_t recvfrom(int fd, void *bytes, size_t size, int flags, struct sockaddr *address,
                 socklen_t *length);
ssize_t recvmsg(int fd, struct msghdr *message, int flags);
