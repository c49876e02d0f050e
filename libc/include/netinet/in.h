/* IP addresses, and the network's byte order. */
#pragma once

#include <stdint.h>
#include <sys/socket.h>

typedef uint32_t in_addr_t;
typedef uint16_t in_port_t;

struct in_addr {
    in_addr_t s_addr;
};

struct sockaddr_in {
    sa_family_t sin_family;
    in_port_t sin_port;
    struct in_addr sin_addr;
    unsigned char sin_zero[8];
};

/* There is no IPv6. These let a program that can use it compile, and read and write its addresses.
 */
struct in6_addr {
    __extension__ union {
        uint8_t s6_addr[16];
        uint16_t s6_addr16[8];
        uint32_t s6_addr32[4];
    };
};

struct sockaddr_in6 {
    sa_family_t sin6_family;
    in_port_t sin6_port;
    uint32_t sin6_flowinfo;
    struct in6_addr sin6_addr;
    uint32_t sin6_scope_id;
};

extern const struct in6_addr in6addr_any;
extern const struct in6_addr in6addr_loopback;

/* clang-format off */
#define IN6ADDR_ANY_INIT {{{0}}}
#define IN6ADDR_LOOPBACK_INIT {{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}}}
/* clang-format on */

#define __IN6_WORD(address, index) ntohl(((const struct in6_addr *)(address))->s6_addr32[index])
#define __IN6_BEGINS(address, third) \
    (!__IN6_WORD(address, 0) && !__IN6_WORD(address, 1) && __IN6_WORD(address, 2) == (third))

#define IN6_IS_ADDR_UNSPECIFIED(address) (__IN6_BEGINS(address, 0) && !__IN6_WORD(address, 3))
#define IN6_IS_ADDR_LOOPBACK(address) (__IN6_BEGINS(address, 0) && __IN6_WORD(address, 3) == 1)
#define IN6_IS_ADDR_V4COMPAT(address) (__IN6_BEGINS(address, 0) && __IN6_WORD(address, 3) > 1)
#define IN6_IS_ADDR_V4MAPPED(address) __IN6_BEGINS(address, 0xffff)
#define IN6_IS_ADDR_LINKLOCAL(address) (__IN6_WORD(address, 0) >> 22 == 0x3fa)
#define IN6_IS_ADDR_SITELOCAL(address) (__IN6_WORD(address, 0) >> 22 == 0x3fb)
#define IN6_IS_ADDR_MULTICAST(address) (__IN6_WORD(address, 0) >> 24 == 0xff)
#define IN6_ARE_ADDR_EQUAL(a, b) (!__builtin_memcmp(a, b, sizeof(struct in6_addr)))

#define IPV6_V6ONLY 26

#define IPPROTO_IP 0
#define IPPROTO_ICMP 1
#define IPPROTO_TCP 6
#define IPPROTO_UDP 17
#define IPPROTO_IPV6 41
#define IPPROTO_RAW 255

#define INADDR_ANY ((in_addr_t)0)
#define INADDR_LOOPBACK ((in_addr_t)0x7f000001)
#define INADDR_BROADCAST ((in_addr_t)0xffffffff)
#define INADDR_NONE ((in_addr_t)0xffffffff)

#define INET_ADDRSTRLEN 16
#define INET6_ADDRSTRLEN 46

#define htons(value) __builtin_bswap16(value)
#define ntohs(value) __builtin_bswap16(value)
#define htonl(value) __builtin_bswap32(value)
#define ntohl(value) __builtin_bswap32(value)
