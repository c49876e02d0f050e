#include <sys/utsname.h>

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <chcore/posix.h>

#define SPACES " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void read_name(char name[_UTSNAME_LENGTH])
{
    char text[4 * _UTSNAME_LENGTH] = {0};
    int error = errno;
    int fd = open("/etc/hostname", O_RDONLY | O_CLOEXEC);

    if (fd >= 0) {
        read(fd, text, sizeof(text) - 1);
        close(fd);
    }
    errno = error;

    char *word = text + strspn(text, BYTE_ORDER_MARK SPACES);
    word[strcspn(word, SPACES)] = '\0';
    if (*word)
        strlcpy(name, word, _UTSNAME_LENGTH);
}

/* ChCore's releases have no numbers. */
int uname(struct utsname *system)
{
    *system = (struct utsname){"ChCore", "chcore", "0", "UnderBridge", "x86_64"};
    read_name(system->nodename);
    return 0;
}

int gethostname(char *name, size_t size)
{
    struct utsname system;

    uname(&system);
    return strlcpy(name, system.nodename, size) < size ? 0 : (int)posix_failure(-ENAMETOOLONG);
}
