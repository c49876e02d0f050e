/* Replaces newlib's limits with this system's. */
#pragma once

#define ARG_MAX 65536
#define IOV_MAX 1024
#define LOGIN_NAME_MAX 256
#define NAME_MAX 255
#define NGROUPS_MAX 8
#define OPEN_MAX 1024
#define PATH_MAX 1024
#define PIPE_BUF 4096
#define LINE_MAX 2048
#define MAX_CANON 1024
#define PTHREAD_DESTRUCTOR_ITERATIONS 4
#define PTHREAD_KEYS_MAX 128
#define PTHREAD_STACK_MIN 16384
#define RTSIG_MAX 32
#define SEM_VALUE_MAX 0x7fffffff
#define SIGQUEUE_MAX 64
#ifndef SSIZE_MAX
#define SSIZE_MAX __LONG_MAX__
#endif
