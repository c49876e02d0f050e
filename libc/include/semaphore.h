/* POSIX semaphores. A named one is the file /tmp/sem.NAME, and holds a descriptor while open. */
#pragma once

#include <fcntl.h>
#include <sys/types.h>
#include <time.h>

typedef struct {
    __uint64_t __state; /* the value in the low half, and the number of waiters in the high one */
    int __is_named;
} sem_t;

#define SEM_FAILED ((sem_t *)0)

int sem_init(sem_t *semaphore, int is_shared, unsigned value);
int sem_destroy(sem_t *semaphore);

/* With O_CREAT, a mode_t and the first value follow. */
sem_t *sem_open(const char *name, int flags, ...);
int sem_close(sem_t *semaphore);
int sem_unlink(const char *name);

int sem_post(sem_t *semaphore);
int sem_wait(sem_t *semaphore);
int sem_trywait(sem_t *semaphore);
int sem_timedwait(sem_t *semaphore, const struct timespec *until);
int sem_getvalue(sem_t *semaphore, int *value);
