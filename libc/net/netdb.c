#include <netdb.h>

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define KNOWN_FLAGS (AI_PASSIVE | AI_CANONNAME | AI_NUMERICHOST | AI_ADDRCONFIG | AI_NUMERICSERV)
#define HTTP_PORT 80

/* One allocation for each answer, so that any tail of the list can be freed. */
struct answer {
    struct addrinfo info;
    struct sockaddr_in address;
    char name[];
};

static const struct {
    int type;
    int protocol;
} kinds[] = {{SOCK_STREAM, IPPROTO_TCP}, {SOCK_DGRAM, IPPROTO_UDP}};

static int find_host(const char *host, int flags, struct in_addr *address)
{
    address->s_addr = htonl(!host && flags & AI_PASSIVE ? INADDR_ANY : INADDR_LOOPBACK);
    if (!host || inet_aton(host, address))
        return 0;
    return !(flags & AI_NUMERICHOST) && !strcasecmp(host, "localhost") ? 0 : EAI_NONAME;
}

static int find_port(const char *service, int flags, in_port_t *port)
{
    unsigned long number = 0;

    if (service && !service[strspn(service, "0123456789")])
        number = strtoul(service, NULL, 10);
    else if (service && flags & AI_NUMERICSERV)
        return EAI_NONAME;
    else if (service)
        number = strcmp(service, "http") ? UINT32_MAX : HTTP_PORT;
    *port = htons((uint16_t)number);
    return number > UINT16_MAX ? EAI_SERVICE : 0;
}

static struct addrinfo *make_answer(struct sockaddr_in address, size_t kind, const char *name)
{
    size_t name_size = name ? strlen(name) + 1 : 0;
    struct answer *answer = malloc(sizeof(*answer) + name_size);

    if (!answer)
        return NULL;
    answer->address = address;
    answer->info = (struct addrinfo){
        .ai_family = AF_INET,
        .ai_socktype = kinds[kind].type,
        .ai_protocol = kinds[kind].protocol,
        .ai_addrlen = sizeof(address),
        .ai_addr = (struct sockaddr *)&answer->address,
        .ai_canonname = name ? memcpy(answer->name, name, name_size) : NULL,
    };
    return &answer->info;
}

int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                struct addrinfo **list)
{
    const struct addrinfo wanted = hints ? *hints : (struct addrinfo){0};
    struct sockaddr_in address = {.sin_family = AF_INET};

    if (!host && !service)
        return EAI_NONAME;
    if (wanted.ai_flags & ~KNOWN_FLAGS)
        return EAI_BADFLAGS;
    if (wanted.ai_family != AF_UNSPEC && wanted.ai_family != AF_INET)
        return EAI_FAMILY;
    int error = find_host(host, wanted.ai_flags, &address.sin_addr);
    if (!error)
        error = find_port(service, wanted.ai_flags, &address.sin_port);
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

const char *gai_strerror(int error)
{
    switch (error) {
    case EAI_BADFLAGS:
        return "unknown flags";
    case EAI_NONAME:
        return "unknown host or service";
    case EAI_FAMILY:
        return "only IPv4 is supported";
    case EAI_SOCKTYPE:
        return "only TCP and UDP are supported";
    case EAI_SERVICE:
        return "not a port number or a known service";
    case EAI_MEMORY:
        return "out of memory";
    default:
        return "the look-up failed";
    }
}
