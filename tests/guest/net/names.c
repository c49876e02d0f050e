/* Addresses as text. */
#include <netdb.h>

#include "helpers.h"

TEST(strict_notation)
{
    static const char *const wrong[] = {"",         "1.2.3",    "1.2.3.4.5", "1.2.3.256", "1..3.4",
                                        "01.2.3.4", "1.2.3.4 ", "-1.2.3.4",  "0x1.2.3.4"};
    struct in_addr address;
    char text[INET_ADDRSTRLEN];

    for (size_t i = 0; i < sizeof(wrong) / sizeof(*wrong); i++) {
        if (inet_pton(AF_INET, wrong[i], &address) != 0)
            FAIL("'%s' was taken", wrong[i]);
    }
    CHECK_EQ(inet_pton(AF_INET, "255.0.10.200", &address), 1);
    CHECK_EQ(ntohl(address.s_addr), 0xff000ac8);
    CHECK_STR(inet_ntop(AF_INET, &address, text, 13), "255.0.10.200");
    CHECK(!inet_ntop(AF_INET, &address, text, 12) && errno == ENOSPC);
    CHECK_FAILS(inet_pton(AF_UNIX, "::1", text), EAFNOSUPPORT);
}

TEST(older_notation)
{
    CHECK_EQ(ntohl(inet_addr("127.1")), INADDR_LOOPBACK);
    CHECK_EQ(ntohl(inet_addr("0x7f.0.0.01")), INADDR_LOOPBACK);
    CHECK_EQ(ntohl(inet_addr("2130706433")), INADDR_LOOPBACK);
    CHECK_EQ(inet_addr("1.2.3.4.5"), INADDR_NONE);
    CHECK_EQ(inet_addr("1.2.65536"), INADDR_NONE);
    CHECK_EQ(inet_addr("1.2.3."), INADDR_NONE);
}

TEST(name_look_up)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct sockaddr_in expected = loopback_address(80);
    struct addrinfo *list;

    REQUIRE(getaddrinfo("localhost", "http", &hints, &list) == 0);
    CHECK(!list->ai_next && !memcmp(list->ai_addr, &expected, list->ai_addrlen));
    freeaddrinfo(list);

    hints = (struct addrinfo){.ai_flags = AI_PASSIVE};
    expected.sin_addr.s_addr = htonl(INADDR_ANY);
    REQUIRE(getaddrinfo(NULL, "80", &hints, &list) == 0);
    CHECK(!memcmp(list->ai_addr, &expected, sizeof(expected)));
    CHECK(list->ai_next && list->ai_next->ai_socktype == SOCK_DGRAM);
    freeaddrinfo(list);

    CHECK_EQ(getaddrinfo("host.invalid", "80", NULL, &list), EAI_NONAME);
    CHECK_EQ(getaddrinfo("localhost", "65536", NULL, &list), EAI_SERVICE);
}
