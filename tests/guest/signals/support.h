#pragma once

#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../libc/support.h"

/* A part that a child plays. It gives the child's status. */
#define ROLE(name)                                                      \
    static int role_##name(void);                                       \
    __attribute__((constructor)) static void register_role_##name(void) \
    {                                                                   \
        static struct role role = {#name, role_##name, NULL};           \
        role.next = roles;                                              \
        roles = &role;                                                  \
    }                                                                   \
    static int role_##name(void)

extern struct role {
    const char *name;
    int (*play)(void);
    struct role *next;
} * roles;

pid_t start_role(const char *name);

/* The signal that ended a child, or else its exit status, negated. */
int end_of(pid_t pid);

/* What `note` has seen. */
extern volatile sig_atomic_t noted;
extern siginfo_t last_info;
extern pthread_t last_thread;

typedef void handler(int number, siginfo_t *info, void *context);
handler note;

/* Also sets `noted` to 0. */
void handle(int number, handler *function, int flags);
void mask(int how, int number);

/* SIGALRM, a millisecond after each `note`. A fixed period could starve a slowly emulated thread.
 */
void tick(bool is_on);
