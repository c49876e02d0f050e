/* Handlers for faults. */
#include <setjmp.h>
#include <ucontext.h>

#include "support.h"

static sigjmp_buf way_out;
static int *volatile nowhere = (int *)0x1234;

static void jump_out(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    siglongjmp(way_out, 1);
}

TEST(a_handler_learns_what_the_fault_was)
{
    static const int constant = 1;
    volatile int zero = 0, seven = 7;

    handle(SIGSEGV, jump_out, 0);
    handle(SIGFPE, jump_out, 0);
    if (!sigsetjmp(way_out, true))
        *nowhere = 1;
    CHECK(last_info.si_code == SEGV_MAPERR && last_info.si_addr == nowhere);
    if (*(const volatile int *)&constant && !sigsetjmp(way_out, true))
        *(volatile int *)&constant = 2;
    CHECK(last_info.si_code == SEGV_ACCERR && last_info.si_addr == &constant);
    if (!sigsetjmp(way_out, true))
        zero = seven / zero; /* NOLINT(clang-analyzer-core.DivideZero): the fault is wanted */
    CHECK(noted == 3 && last_info.si_signo == SIGFPE && last_info.si_code == FPE_INTDIV);
    CHECK(signal(SIGSEGV, SIG_DFL) != SIG_ERR && signal(SIGFPE, SIG_DFL) != SIG_ERR);
}

/* It also sets every reserved bit, which the kernel must not hand to the CPU. */
static void skip_instruction(int number __unused, siginfo_t *info __unused, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    uint8_t *fpu = machine->fpregs;

    machine->gregs[REG_RIP] += 2;
    machine->gregs[REG_RAX] = 42;
    machine->gregs[REG_EFL] |= 0x3000; /* IOPL */
    memset(fpu + 26, 0xff, 2);         /* in MXCSR */
    memset(fpu + 512, 0xff, 64);       /* XSAVE's header */
    memset(fpu + 832, 0x55, 8);        /* FS */
}

ROLE(change_the_context)
{
    unsigned ring = current_ring();
    uint64_t result = 0, flags;

    handle(SIGILL, skip_instruction, 0);
    __asm__ volatile("ud2; pushf; pop %1" : "+a"(result), "=r"(flags));
    _exit(result != 42 || flags & 0x3000 || current_ring() != ring);
}

TEST(a_handler_changes_the_context_and_gains_nothing)
{
    CHECK_EQ(end_of(start_role("change_the_context")), 0);
}

static int overflow(volatile const char *above) /* NOLINT(misc-no-recursion) */
{
    volatile char room[200000] = {0};

    return nowhere ? overflow(room) + *above : 0;
}

ROLE(overflow_without_an_alternate_stack)
{
    handle(SIGSEGV, note, 0);
    return overflow("");
}

static void fault_again(int number __unused, siginfo_t *info __unused, void *context __unused)
{
    volatile unsigned char room[200000]; /* so that both stacks are soon full */

    room[0] = 1;
    *nowhere = room[0];
    room[0] = 0;
}

ROLE(fault_in_the_handler)
{
    handle(SIGSEGV, fault_again, 0);
    return *nowhere;
}

ROLE(fault_for_ever)
{
    handle(SIGSEGV, fault_again, SA_NODEFER);
    return *nowhere;
}

ROLE(ignore_a_fault)
{
    signal(SIGSEGV, SIG_IGN);
    return *nowhere;
}

TEST(a_fault_that_cannot_be_handled_is_fatal)
{
    CHECK_EQ(end_of(start_role("overflow_without_an_alternate_stack")), SIGSEGV);
    CHECK_EQ(end_of(start_role("fault_in_the_handler")), SIGSEGV);
    CHECK_EQ(end_of(start_role("fault_for_ever")), SIGSEGV);
    CHECK_EQ(end_of(start_role("ignore_a_fault")), SIGSEGV);
}
