/* Replaces newlib's, whose mutexes and conditions are mere handles. All zero is a valid start. */
#pragma once

#include <sys/_types.h>
#include <sys/sched.h>

typedef struct __pthread *pthread_t;
typedef __uint32_t pthread_key_t;

typedef struct {
    void *__stack_address;
    __SIZE_TYPE__ __stack_size;
    __SIZE_TYPE__ __guard_size;
    int __detach_state;
    int __scheduling_source;
    int __policy;
    int __priority;
} pthread_attr_t;

typedef struct {
    __uint32_t __lock;
    __uint32_t __type;
    __uint32_t __owner; /* the thread's index plus one */
    __uint32_t __depth;
} pthread_mutex_t;

typedef struct {
    int __type;
    int __sharing;
    int __protocol;
    int __ceiling;
} pthread_mutexattr_t;

typedef struct {
    __uint32_t __event[2];
    int __monotonic;
} pthread_cond_t;

typedef struct {
    int __monotonic;
    int __sharing;
} pthread_condattr_t;

typedef struct {
    __uint32_t __state;
    __uint32_t __writer;
} pthread_rwlock_t;

typedef struct {
    int __sharing;
} pthread_rwlockattr_t;

typedef struct {
    __uint64_t __state;
    __uint32_t __count;
    __uint32_t __inside;
} pthread_barrier_t;

typedef struct {
    int __sharing;
} pthread_barrierattr_t;

typedef __uint32_t pthread_spinlock_t;

typedef __uint64_t pthread_once_t; /* not a structure, so that its initializer can be assigned */
