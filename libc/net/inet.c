/* The older notation of addresses. inet_pton and inet_ntop are musl's. */
#include <arpa/inet.h>

#include <ctype.h>
#include <stdlib.h>

const struct in6_addr in6addr_any = IN6ADDR_ANY_INIT;
const struct in6_addr in6addr_loopback = IN6ADDR_LOOPBACK_INIT;

/* Each part but the last is one byte. The last fills the bytes that are left. */
int inet_aton(const char *text, struct in_addr *address)
{
    uint64_t host = 0;

    for (int bits_left = 32; bits_left && isdigit((unsigned char)*text); bits_left -= 8) {
        char *end;
        unsigned long part = strtoul(text, &end, 0);
        if (*end != '.') {
            if ((*end && !isspace((unsigned char)*end)) || part >> bits_left)
                return 0;
            if (address)
                address->s_addr = htonl((uint32_t)(host << bits_left | part));
            return 1;
        }
        if (part > UINT8_MAX)
            return 0;
        host = host << 8 | part;
        text = end + 1;
    }
    return 0;
}

in_addr_t inet_addr(const char *text)
{
    struct in_addr address;
    return inet_aton(text, &address) ? address.s_addr : INADDR_NONE;
}

char *inet_ntoa(struct in_addr address)
{
    static char text[INET_ADDRSTRLEN];

    inet_ntop(AF_INET, &address, text, sizeof(text));
    return text;
}
