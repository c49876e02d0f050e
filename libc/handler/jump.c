/* sigsetjmp and siglongjmp. */
#include <setjmp.h>
#include <signal.h>

#include "handler/state.h"

/* Gives its first argument back, for setjmp. */
__attribute__((used)) static void *save_mask(sigjmp_buf buffer, int saves_mask)
{
    buffer->__has_mask = saves_mask;
    buffer->__mask = signals_own_mask();
    return buffer->__registers;
}

/* setjmp must find the caller's stack and registers as they were, so this jumps to it. */
__attribute__((naked)) int sigsetjmp(sigjmp_buf buffer __unused, int saves_mask __unused)
{
    __asm__("push %rbp; call save_mask; pop %rbp; mov %rax, %rdi; jmp setjmp");
}

void siglongjmp(sigjmp_buf buffer, int value)
{
    if (buffer->__has_mask)
        sigprocmask(SIG_SETMASK, &buffer->__mask, NULL);
    longjmp(buffer->__registers, value);
}
