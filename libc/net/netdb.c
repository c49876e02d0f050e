#include <netdb.h>

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "net/hosts.h"

#define KNOWN_FLAGS                                                                      \
    (AI_PASSIVE | AI_CANONNAME | AI_NUMERICHOST | AI_V4MAPPED | AI_ALL | AI_ADDRCONFIG | \
     AI_NUMERICSERV)
#define KNOWN_NAME_FLAGS (NI_NUMERICHOST | NI_NUMERICSERV | NI_NOFQDN | NI_NAMEREQD | NI_DGRAM)

/* The family and the port are in the same place in both. */
union address {
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* One allocation for each answer, so that any tail of the list can be freed. */
struct answer {
    struct addrinfo info;
    union address address;
    char name[];
};

static const struct {
    int type;
    int protocol;
} kinds[] = {{SOCK_STREAM, IPPROTO_TCP}, {SOCK_DGRAM, IPPROTO_UDP}};

static socklen_t size_of(sa_family_t family)
{
    return family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
}

/* A name gives an IPv6 address only to a caller that asks for nothing else. */
static bool parse_host(const char *host, const struct addrinfo *wanted, union address *address)
{
    bool is_any = !host && wanted->ai_flags & AI_PASSIVE;

    address->v4.sin_family = AF_INET;
    if (host && inet_aton(host, &address->v4.sin_addr))
        return true;
    address->v6.sin6_family = AF_INET6;
    if (host && inet_pton(AF_INET6, host, &address->v6.sin6_addr) == 1)
        return true;
    if (host && (wanted->ai_flags & AI_NUMERICHOST || !host_is_this(host)))
        return false;
    if (wanted->ai_family == AF_INET6)
        address->v6.sin6_addr = is_any ? in6addr_any : in6addr_loopback;
    else
        *address = (union address){
            .v4 = {AF_INET, .sin_addr = {htonl(is_any ? INADDR_ANY : INADDR_LOOPBACK)}}};
    return true;
}

static int find_host(const char *host, const struct addrinfo *wanted, union address *address)
{
    if (!parse_host(host, wanted, address))
        return EAI_NONAME;
    if (address->v4.sin_family == AF_INET && wanted->ai_family == AF_INET6 &&
        wanted->ai_flags & AI_V4MAPPED) {
        in_addr_t inner = address->v4.sin_addr.s_addr;
        address->v6 = (struct sockaddr_in6){
            AF_INET6, .sin6_addr.s6_addr32 = {0, 0, htonl(UINT16_MAX), inner}};
    }
    if (wanted->ai_family != AF_UNSPEC && wanted->ai_family != address->v4.sin_family)
        return EAI_NONAME;
    return address->v4.sin_family == AF_INET6 && wanted->ai_flags & AI_ADDRCONFIG ? EAI_NONAME : 0;
}

static int find_port(const char *service, int flags, in_port_t *port)
{
    unsigned long number = 0;

    if (service && !service[strspn(service, "0123456789")])
        number = strtoul(service, NULL, 10);
    else if (service && flags & AI_NUMERICSERV)
        return EAI_NONAME;
    else if (service)
        number = (unsigned long)port_named(service);
    *port = htons((uint16_t)number);
    return number > UINT16_MAX ? EAI_SERVICE : 0;
}

static struct addrinfo *make_answer(union address address, size_t kind, const char *name)
{
    size_t name_size = name ? strlen(name) + 1 : 0;
    struct answer *answer = malloc(sizeof(*answer) + name_size);

    if (!answer)
        return NULL;
    answer->address = address;
    answer->info = (struct addrinfo){
        .ai_family = address.v4.sin_family,
        .ai_socktype = kinds[kind].type,
        .ai_protocol = kinds[kind].protocol,
        .ai_addrlen = size_of(address.v4.sin_family),
        .ai_addr = (struct sockaddr *)&answer->address,
        .ai_canonname = name ? memcpy(answer->name, name, name_size) : NULL,
    };
    return &answer->info;
}

int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                struct addrinfo **list)
{
    const struct addrinfo wanted = hints ? *hints : (struct addrinfo){0};
    union address address = {.v6 = {0}};

    if (!host && !service)
        return EAI_NONAME;
    if (wanted.ai_flags & ~KNOWN_FLAGS)
        return EAI_BADFLAGS;
    if (wanted.ai_family != AF_UNSPEC && wanted.ai_family != AF_INET &&
        wanted.ai_family != AF_INET6)
        return EAI_FAMILY;
    int error = find_host(host, &wanted, &address);
    if (!error)
        error = find_port(service, wanted.ai_flags, &address.v4.sin_port);
    if (error)
        return error;

    struct addrinfo **link = list;
    *list = NULL;
    for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++) {
        if ((wanted.ai_socktype && wanted.ai_socktype != kinds[i].type) ||
            (wanted.ai_protocol && wanted.ai_protocol != kinds[i].protocol))
            continue;
        *link = make_answer(address, i, wanted.ai_flags & AI_CANONNAME && !*list ? host : NULL);
        if (!*link) {
            freeaddrinfo(*list);
            return EAI_MEMORY;
        }
        link = &(*link)->ai_next;
    }
    return *list ? 0 : EAI_SOCKTYPE;
}

void freeaddrinfo(struct addrinfo *list)
{
    while (list) {
        struct addrinfo *next = list->ai_next;
        free(list);
        list = next;
    }
}

static int name_host(const union address *address, char *host, socklen_t size, int flags)
{
    bool is_v4 = address->v4.sin_family == AF_INET;
    bool is_loopback = is_v4 ? address->v4.sin_addr.s_addr == htonl(INADDR_LOOPBACK)
                             : IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    const void *number = is_v4 ? (const void *)&address->v4.sin_addr : &address->v6.sin6_addr;

    if (is_loopback && !(flags & NI_NUMERICHOST))
        return strlcpy(host, "localhost", size) < size ? 0 : EAI_OVERFLOW;
    if (flags & NI_NAMEREQD)
        return EAI_NONAME;
    return inet_ntop(address->v4.sin_family, number, host, size) ? 0 : EAI_OVERFLOW;
}

static int name_service(int port, char *service, socklen_t size, int flags)
{
    const char *name = flags & NI_NUMERICSERV ? NULL : port_name(port);
    size_t length =
        name ? strlcpy(service, name, size) : (size_t)snprintf(service, size, "%d", port);

    return length < size ? 0 : EAI_OVERFLOW;
}

int getnameinfo(const struct sockaddr *address, socklen_t length, char *host, socklen_t host_size,
                char *service, socklen_t service_size, int flags)
{
    union address copy = {.v6 = {0}};

    if (flags & ~KNOWN_NAME_FLAGS)
        return EAI_BADFLAGS;
    if (length < sizeof(sa_family_t) ||
        (address->sa_family != AF_INET && address->sa_family != AF_INET6) ||
        length < size_of(address->sa_family))
        return EAI_FAMILY;
    if (!host && !service)
        return EAI_NONAME;
    memcpy(&copy, address, size_of(address->sa_family));

    int error = host && host_size ? name_host(&copy, host, host_size, flags) : 0;
    if (!error && service && service_size)
        error = name_service(ntohs(copy.v4.sin_port), service, service_size, flags);
    return error;
}

const char *gai_strerror(int error)
{
    switch (error) {
    case EAI_BADFLAGS:
        return "unknown flags";
    case EAI_NONAME:
        return "unknown host or service";
    case EAI_FAMILY:
        return "not a family of IP addresses";
    case EAI_SOCKTYPE:
        return "only TCP and UDP are supported";
    case EAI_SERVICE:
        return "not a port number or a known service";
    case EAI_OVERFLOW:
        return "the buffer is too small";
    case EAI_MEMORY:
        return "out of memory";
    default:
        return "the look-up failed";
    }
}
