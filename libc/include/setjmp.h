/* newlib's, and the POSIX variants that it defines only for other systems. */
#pragma once

#include <sys/cdefs.h>

#include_next <setjmp.h>

/* setjmp leaves the signal mask alone here, which is all that sets these two apart. */
#define _setjmp(environment) setjmp(environment)
#define _longjmp(environment, value) longjmp(environment, value)

#if __POSIX_VISIBLE
typedef struct {
    jmp_buf __registers;
    unsigned long __mask;
    int __has_mask;
} sigjmp_buf[1];

__BEGIN_DECLS
int sigsetjmp(sigjmp_buf, int) __attribute__((returns_twice));
void siglongjmp(sigjmp_buf, int) __attribute__((noreturn));
__END_DECLS
#endif
