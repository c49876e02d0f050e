#include "signal/fault.h"

#include <chcore/syscall.h>

#include "signal/fatal.h"
#include "signal/hold.h"

/* The kernel reports a fault that comes again, but it would take this kind for SIGSEGV. */
void decline_fault(struct upcall_frame *frame, int number)
{
    static const char reason[] = "a mapping was touched beyond the end of its file";

    if (number == SIGBUS) {
        usys_log(reason, sizeof(reason) - 1);
        die_of(SIGBUS);
    }
    upcall_words()->declines_faults = true;
    /* Only a breakpoint is reported after its instruction, which is one byte long. */
    frame->registers.rip -= frame->registers.vector == VECTOR_BREAKPOINT;
    usys_upcall_return(frame);
    __builtin_trap();
}
