/* Replaces newlib's, whose mutexes and conditions are mere handles. All zero is a valid start. */
#pragma once

#include <sys/_types.h>
#include <sys/sched.h>

typedef struct __pthread *pthread_t;
typedef __uint32_t pthread_key_t;

typedef struct {
    int __detach_state;
} pthread_attr_t;

typedef struct {
    __uint32_t __lock;
    __uint32_t __type;
    __uint32_t __owner; /* the thread's index plus one */
    __uint32_t __depth;
} pthread_mutex_t;

typedef struct {
    int __type;
} pthread_mutexattr_t;

typedef struct {
    __uint32_t __event[2];
    int __monotonic;
} pthread_cond_t;

typedef struct {
    int __monotonic;
} pthread_condattr_t;

typedef struct {
    __uint32_t __lock;
    __uint32_t __done;
} pthread_once_t;
