#include "handler/context.h"

#include <string.h>
#include <ucontext.h>

#include "signal/fault.h"

enum {
    VECTOR_DIVISION = 0,
    VECTOR_STACK = 12,
    VECTOR_PROTECTION = 13,
    VECTOR_X87 = 16,
    VECTOR_SSE = 19,
};

#define FAULT_PRESENT 0x01
#define FAULT_KEY 0x20

/* clang-format off */
#define REGISTERS(EACH)                                                                       \
    EACH(R8, r8) EACH(R9, r9) EACH(R10, r10) EACH(R11, r11) EACH(R12, r12) EACH(R13, r13)     \
    EACH(R14, r14) EACH(R15, r15) EACH(RDI, rdi) EACH(RSI, rsi) EACH(RBP, rbp) EACH(RBX, rbx) \
    EACH(RDX, rdx) EACH(RAX, rax) EACH(RCX, rcx) EACH(RSP, rsp) EACH(RIP, rip)                \
    EACH(EFL, rflags) EACH(ERR, error) EACH(TRAPNO, vector)
/* clang-format on */

void context_from_frame(ucontext_t *context, struct upcall_frame *frame)
{
    *context = (ucontext_t){.uc_mcontext.fpregs = frame->fpu};
#define GET(place, name) context->uc_mcontext.gregs[REG_##place] = (greg_t)frame->registers.name;
    REGISTERS(GET)
    context->uc_mcontext.gregs[REG_CR2] = frame->is_fault ? (greg_t)frame->address : 0;
}

void context_to_frame(const ucontext_t *context, struct upcall_frame *frame)
{
#define PUT(place, name) frame->registers.name = (uint64_t)context->uc_mcontext.gregs[REG_##place];
    REGISTERS(PUT)
}

/* Both units have the same six flags, and a mask for each. */
static int floating_point_code(const struct upcall_frame *frame)
{
    static const int codes[] = {FPE_FLTINV, FPE_FLTUND, FPE_FLTDIV,
                                FPE_FLTOVF, FPE_FLTUND, FPE_FLTRES};
    struct {
        uint16_t x87_control, x87_status;
        uint32_t others[5];
        uint32_t sse;
    } saved;

    memcpy(&saved, frame->fpu, sizeof(saved));
    unsigned raised = frame->registers.vector == VECTOR_X87 ? saved.x87_status & ~saved.x87_control
                                                            : saved.sse & ~(saved.sse >> 7);
    return codes[__builtin_ctz(raised | 1 << 5)];
}

static siginfo_t info_of(int number, int code, uintptr_t address)
{
    return (siginfo_t){.si_signo = number, .si_code = code, .si_addr = (void *)address};
}

siginfo_t describe_fault(const struct upcall_frame *frame)
{
    uint64_t error = frame->registers.error;
    uintptr_t rip = frame->registers.rip;

    switch (frame->registers.vector) {
    case VECTOR_DIVISION:
        return info_of(SIGFPE, FPE_INTDIV, rip);
    case VECTOR_X87:
    case VECTOR_SSE:
        return info_of(SIGFPE, floating_point_code(frame), rip);
    case VECTOR_BREAKPOINT:
        return info_of(SIGTRAP, TRAP_BRKPT, rip);
    case VECTOR_STACK:
    case VECTOR_PROTECTION:
        return info_of(SIGSEGV, SI_KERNEL, 0);
    case VECTOR_PAGE:
        return info_of(SIGSEGV,
                       error & FAULT_KEY       ? SEGV_PKUERR
                       : error & FAULT_PRESENT ? SEGV_ACCERR
                                               : SEGV_MAPERR,
                       frame->address);
    default:
        return info_of(SIGILL, ILL_ILLOPC, rip);
    }
}
