/* The kernel's errors, which it negates. The numbers are newlib's, so libc translates none. */
#pragma once

#define EPERM 1
#define ENOENT 2
#define ESRCH 3
#define EINTR 4
#define ENOEXEC 8
#define EBADF 9
#define EAGAIN 11
#define ENOMEM 12
#define EACCES 13
#define EFAULT 14
#define EBUSY 16
#define EEXIST 17
#define ENODEV 19
#define EINVAL 22
#define EMFILE 24
#define ENOSPC 28
#define EDEADLK 45 /* the call would enter a process that is already in this thread's chain */
#define ENOSYS 88
#define ECONNREFUSED 111
#define ETIMEDOUT 116
#define ENOTCONN 128
#define ENOTSUP 134
#define ECANCELED 140  /* a wait ended because nobody is left to take this thread's answer */
#define EOWNERDEAD 142 /* the server died before it answered */
