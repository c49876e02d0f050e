#pragma once

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include <child.h>

#include "../libc/support.h"

pid_t start_role(const char *name);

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
