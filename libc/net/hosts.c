/* The older look-ups, whose answers last until the next call from any thread. */
#include "net/hosts.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

struct numbered {
    char name[12];
    int number;
};

/* Each is the same for TCP and UDP. */
static const struct numbered ports[] = {
    {"echo", 7},  {"discard", 9}, {"ftp", 21},     {"ssh", 22},        {"telnet", 23},
    {"smtp", 25}, {"domain", 53}, {"tftp", 69},    {"http", 80},       {"www", 80},
    {"ntp", 123}, {"https", 443}, {"redis", 6379}, {"http-alt", 8080},
};

static const struct numbered protocols[] = {
    {"ip", IPPROTO_IP}, {"icmp", IPPROTO_ICMP}, {"tcp", IPPROTO_TCP}, {"udp", IPPROTO_UDP}};

static char *no_aliases[] = {NULL};

int h_errno;

/* By name, or if that is NULL by number. */
static const struct numbered *find(const struct numbered *table, size_t count, const char *name,
                                   int number)
{
    for (const struct numbered *entry = table; entry < table + count; entry++) {
        if (name ? strcmp(entry->name, name) == 0 : entry->number == number)
            return entry;
    }
    return NULL;
}

bool host_is_this(const char *name)
{
    struct utsname system;

    return !strcasecmp(name, "localhost") ||
           (uname(&system) == 0 && !strcasecmp(name, system.nodename));
}

int port_named(const char *name)
{
    const struct numbered *entry = find(ports, COUNT(ports), name, 0);

    return entry ? entry->number : -1;
}

const char *port_name(int port)
{
    const struct numbered *entry = find(ports, COUNT(ports), NULL, port);

    return entry ? entry->name : NULL;
}

static struct hostent *answer_host(const char *name, struct in_addr address)
{
    static char text[NI_MAXHOST];
    static struct in_addr only;
    static char *addresses[] = {(char *)&only, NULL};
    static struct hostent host = {text, no_aliases, AF_INET, sizeof(only), addresses};

    if (name != text)
        strlcpy(text, name, sizeof(text));
    only = address;
    return &host;
}

struct hostent *gethostbyname(const char *name)
{
    struct in_addr address = {htonl(INADDR_LOOPBACK)};

    if (inet_aton(name, &address) || host_is_this(name))
        return answer_host(name, address);
    h_errno = HOST_NOT_FOUND;
    return NULL;
}

struct hostent *gethostbyaddr(const void *address, socklen_t length, int family)
{
    struct in_addr loopback = {htonl(INADDR_LOOPBACK)};

    if (family == AF_INET && length == sizeof(loopback) && !memcmp(address, &loopback, length))
        return answer_host("localhost", loopback);
    h_errno = HOST_NOT_FOUND;
    return NULL;
}

const char *hstrerror(int error)
{
    return error == HOST_NOT_FOUND ? "Unknown host" : "The look-up failed";
}

static struct servent *answer_service(const struct numbered *entry, const char *protocol)
{
    static struct servent service;
    bool is_udp = protocol && strcmp(protocol, "udp") == 0;

    if (!entry || (protocol && !is_udp && strcmp(protocol, "tcp") != 0))
        return NULL;
    service = (struct servent){(char *)entry->name, no_aliases, htons((uint16_t)entry->number),
                               (char *)(is_udp ? "udp" : "tcp")};
    return &service;
}

struct servent *getservbyname(const char *name, const char *protocol)
{
    return answer_service(find(ports, COUNT(ports), name, 0), protocol);
}

struct servent *getservbyport(int port, const char *protocol)
{
    return answer_service(find(ports, COUNT(ports), NULL, ntohs((uint16_t)port)), protocol);
}

static struct protoent *answer_protocol(const struct numbered *entry)
{
    static struct protoent protocol;

    if (!entry)
        return NULL;
    protocol = (struct protoent){(char *)entry->name, no_aliases, entry->number};
    return &protocol;
}

struct protoent *getprotobyname(const char *name)
{
    return answer_protocol(find(protocols, COUNT(protocols), name, 0));
}

struct protoent *getprotobynumber(int number)
{
    return answer_protocol(find(protocols, COUNT(protocols), NULL, number));
}
