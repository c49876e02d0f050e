/* What a program may ask about itself and the machine. */
#include <unistd.h>

#include <chcore/posix.h>
#include <chcore/syscall.h>

pid_t getpid(void)
{
    return (pid_t)process_page()->pid;
}

int getpagesize(void)
{
    return PAGE_BYTES;
}
