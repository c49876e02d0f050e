/* The network's devices by name. The card is there if a socket can be bound to its address. */
#include <net/if.h>

#include <errno.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define CARD_ADDRESS 0x0a00020f /* 10.0.2.15 */

enum {
    LOOPBACK = 1,
    CARD,
};

static const char names[][IF_NAMESIZE] = {[LOOPBACK] = "lo", [CARD] = "eth0"};

static bool exists(unsigned index)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(CARD_ADDRESS)}};
    int fd = index == CARD ? socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;

    if (fd < 0)
        return index == LOOPBACK;
    bool is_bound = bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0;
    close(fd);
    return is_bound;
}

unsigned if_nametoindex(const char *name)
{
    for (unsigned index = LOOPBACK; index <= CARD; index++) {
        if (strcmp(name, names[index]) == 0 && exists(index))
            return index;
    }
    errno = ENODEV;
    return 0;
}

char *if_indextoname(unsigned index, char *name)
{
    if (exists(index))
        return memcpy(name, names[index], IF_NAMESIZE);
    errno = ENXIO;
    return NULL;
}
