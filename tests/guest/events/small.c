/* The small things that programs from other systems ask for. */
#include <byteswap.h>
#include <endian.h>
#include <net/if.h>
#include <netdb.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sysexits.h>
#include <termios.h>

#include "support.h"

/* NOLINTNEXTLINE(misc-redundant-expression): that they are the same is what is checked */
_Static_assert(__BYTE_ORDER == __LITTLE_ENDIAN && htobe32(1) == bswap_32(1) && EX_USAGE == 64, "");

TEST(the_machine_has_a_name)
{
    struct utsname system;
    char name[16];

    REQUIRE(uname(&system) == 0 && gethostname(name, sizeof(name)) == 0);
    CHECK_STR(system.sysname, "ChCore");
    CHECK_STR(system.machine, "x86_64");
    CHECK_STR(system.nodename, "lab-7");
    CHECK_STR(name, "lab-7");
    CHECK_FAILS(gethostname(name, 5), ENAMETOOLONG);

    const struct hostent *host = gethostbyname(system.nodename);
    REQUIRE(host && !host->h_addr_list[1]);
    CHECK_STR(inet_ntoa(*(struct in_addr *)host->h_addr), "127.0.0.1");
    CHECK(!gethostbyname("host.invalid") && h_errno == HOST_NOT_FOUND);
    CHECK(if_nametoindex("lo") == 1 && if_nametoindex("eth0") == 0);
}

TEST(services_and_addresses_have_names)
{
    struct sockaddr_in address = loopback_address(80);
    struct sockaddr *any = (struct sockaddr *)&address;
    char host[16], service[8];

    CHECK_EQ(ntohs(getservbyname("ssh", "tcp")->s_port), 22);
    CHECK_STR(getprotobynumber(IPPROTO_UDP)->p_name, "udp");
    CHECK_EQ(getnameinfo(any, sizeof(address), host, 16, service, 8, 0), 0);
    CHECK(strcmp(host, "localhost") == 0 && strcmp(service, "http") == 0);
    CHECK_EQ(
        getnameinfo(any, sizeof(address), host, 16, service, 8, NI_NUMERICHOST | NI_NUMERICSERV),
        0);
    CHECK(strcmp(host, "127.0.0.1") == 0 && strcmp(service, "80") == 0);
    CHECK_EQ(getnameinfo(any, sizeof(address), host, 4, NULL, 0, 0), EAI_OVERFLOW);
}

/* Redis does this, and goes on without IPv6 only if it is `socket` that fails. */
TEST(ipv6_addresses_exist_and_its_sockets_do_not)
{
    struct addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_family = AF_INET6};
    struct addrinfo *list = NULL;
    struct in6_addr address;
    char text[INET6_ADDRSTRLEN];

    REQUIRE(getaddrinfo(NULL, "6379", &hints, &list) == 0);
    const struct sockaddr_in6 *any = (struct sockaddr_in6 *)list->ai_addr;
    CHECK(IN6_IS_ADDR_UNSPECIFIED(&any->sin6_addr) && ntohs(any->sin6_port) == 6379);
    CHECK_FAILS(socket(list->ai_family, list->ai_socktype, list->ai_protocol), EAFNOSUPPORT);
    freeaddrinfo(list);
    REQUIRE(getaddrinfo("::1", NULL, NULL, &list) == 0);
    CHECK(IN6_IS_ADDR_LOOPBACK(&((struct sockaddr_in6 *)list->ai_addr)->sin6_addr));
    freeaddrinfo(list);
    CHECK_EQ(getaddrinfo("127.0.0.1", NULL, &hints, &list), EAI_NONAME);
    CHECK_EQ(inet_pton(AF_INET6, "FE80:0:0:0:0:0:0:1", &address), 1);
    CHECK(IN6_IS_ADDR_LINKLOCAL(&address));
    CHECK_STR(inet_ntop(AF_INET6, &address, text, sizeof(text)), "fe80::1");
}

TEST(the_console_has_a_size_and_a_name)
{
    int console = open("/dev/console", O_RDWR);
    int counter = eventfd(0, 0);
    struct winsize size;
    struct termios modes;

    CHECK(ioctl(console, TIOCGWINSZ, &size) == 0 && size.ws_row == 24 && size.ws_col == 80);
    CHECK_EQ(ioctl(console, TIOCSWINSZ, &(struct winsize){.ws_row = 50, .ws_col = 132}), 0);
    CHECK(ioctl(console, TIOCGWINSZ, &size) == 0 && size.ws_col == 132);
    CHECK_FAILS(ioctl(counter, TIOCGWINSZ, &size), ENOTTY);
    CHECK(tcgetattr(console, &modes) == 0 && cfgetospeed(&modes) == B115200);
    CHECK_STR(ttyname(console), "/dev/console");
    CHECK(!ttyname(counter) && errno == ENOTTY);
    close_pair((struct pair){console, counter});
}

TEST(two_sockets_are_not_the_same_file)
{
    int fds[] = {socket(AF_INET, SOCK_STREAM, 0), socket(AF_INET, SOCK_DGRAM, 0)};
    struct stat first, second;

    REQUIRE(fstat(fds[0], &first) == 0 && fstat(fds[1], &second) == 0);
    CHECK(first.st_ino != second.st_ino);
    CHECK_EQ(close(fds[0]) | close(fds[1]), 0);
}
