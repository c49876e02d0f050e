/* Going on in the background, in a session of its own. */
#include <fcntl.h>
#include <unistd.h>

int daemon(int keeps_directory, int keeps_descriptors)
{
    pid_t child = fork();

    if (child > 0)
        _exit(0);
    if (child < 0 || setsid() < 0 || (!keeps_directory && chdir("/") < 0))
        return -1;
    if (keeps_descriptors)
        return 0;

    int null = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; null >= 0 && fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    return null > STDERR_FILENO ? close(null) : null < 0 ? -1 : 0;
}
