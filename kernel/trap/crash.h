/* Saying why a process must die, and ending it. A report holds addresses, and no register. */
#pragma once

#include <object/thread.h>

/* Exit statuses, as a shell gives them for the usual signals. */
enum {
    STATUS_ILLEGAL = 128 + 4,
    STATUS_TRAP = 128 + 5,
    STATUS_ARITHMETIC = 128 + 8,
    STATUS_KILLED = 128 + 9,
    STATUS_MEMORY = 128 + 11,
};

/* In each, the current thread's frame says where it was. `address` is what it tried to reach. */
__attribute__((format(printf, 4, 5))) void crash_at(struct cap_group *group, int status,
                                                    uintptr_t address, const char *format, ...);
#define crash(group, status, ...) \
    crash_at(group, status, this_cpu->thread->frame.iret.rip, __VA_ARGS__)
/* Ends the current thread's home, which could not pay for what the thread needed in a server. */
void crash_overdrawn(struct cap_group *home);
void crash_on_exception(struct cap_group *group);
void crash_on_page_fault(struct cap_group *group, uintptr_t address);
