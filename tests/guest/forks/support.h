#pragma once

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chcore/process.h>

#include "../cases.h"
#include "../info.h"

#define MIB (1L << 20)
#define PAGE ((size_t)PAGE_BYTES)
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS)
#define SHARED (MAP_SHARED | MAP_ANONYMOUS)

/* Given as the first argument, it makes this program print what it has inherited. */
#define REPORT_ROLE "--report"
/* And this one makes it end at once, leaving a child that sleeps. */
#define ORPHAN_ROLE "--orphan"

/* Runs the statements in a child, whose status says whether its checks held. Gives the pid. */
#define CHILD(...)             \
    ({                         \
        pid_t child_ = fork(); \
        if (child_ == 0) {     \
            __VA_ARGS__;       \
            end_child();       \
        }                      \
        CHECK(child_ > 0);     \
        child_;                \
    })

#define IN_CHILD(...) CHECK_EQ(status_of(CHILD(__VA_ARGS__)), 0)
#define CRASHES(...) CHECK_EQ(status_of(CHILD(__VA_ARGS__)), SIGSEGV)

_Noreturn void end_child(void);

/* As waitpid gives it, or -1. */
int status_of(pid_t child);

/* One end of a pipe lets the process at the other go on. */
void let_go(const int ends[2]);
void wait_for(const int ends[2]);
