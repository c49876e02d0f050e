#include <arpa/inet.h>

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PARTS 4

int inet_pton(int family, const char *text, void *address)
{
    uint8_t bytes[PARTS];

    if (family != AF_INET) {
        errno = EAFNOSUPPORT;
        return -1;
    }
    for (int i = 0; i < PARTS; i++) {
        size_t digits = strspn(text, "0123456789");
        if (digits < 1 || digits > 3 || (digits > 1 && *text == '0') ||
            text[digits] != (i < PARTS - 1 ? '.' : '\0'))
            return 0;
        unsigned long part = strtoul(text, NULL, 10);
        if (part > UINT8_MAX)
            return 0;
        bytes[i] = (uint8_t)part;
        text += digits + 1;
    }
    memcpy(address, bytes, sizeof(bytes));
    return 1;
}

const char *inet_ntop(int family, const void *address, char *text, socklen_t size)
{
    const uint8_t *bytes = address;
    char whole[INET_ADDRSTRLEN];

    if (family != AF_INET) {
        errno = EAFNOSUPPORT;
        return NULL;
    }
    int length =
        snprintf(whole, sizeof(whole), "%u.%u.%u.%u", bytes[0], bytes[1], bytes[2], bytes[3]);
    if ((socklen_t)length >= size) {
        errno = ENOSPC;
        return NULL;
    }
    return memcpy(text, whole, length + 1);
}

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
