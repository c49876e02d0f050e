/* Faults that the library takes as upcalls, whether or not the program has handlers. */
#pragma once

#include <uapi/upcall.h>

#define VECTOR_BREAKPOINT 3
#define VECTOR_PAGE 14

/* Ends the process for a fault that stands for that signal, and that nothing handles. */
_Noreturn void decline_fault(struct upcall_frame *frame, int number);

/* These two are weak: only a program that calls mmap has them. */

enum file_fault {
    FILE_FAULT_NONE, /* the end of a file is not the cause */
    FILE_FAULT_CURED,
    FILE_FAULT_BEYOND_END,
};

/* With signals held. If the fault is in a mapping of a file that has grown, it opens the page. */
enum file_fault mappings_examine_fault(const struct upcall_frame *frame) __attribute__((weak));

/* Has this thread's faults examined from now on, unless libc/handler takes them already. */
void mappings_accept_faults(void) __attribute__((weak));
