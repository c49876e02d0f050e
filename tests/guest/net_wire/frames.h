/* The far end of net_wire_device's cable: a neighbour that writes its frames by hand. */
#pragma once

#include <chcore/proto/netdev.h>

#define DRIVER "virtio-net"
#define MTU 1500
#define GUEST_MAC 2, 0, 0, 0, 0, 15
#define GUEST 0x0a00020f
#define NEIGHBOUR 0x0a000202
#define ARP 0x0806 /* a frame's type */

enum {
    FIN = 1,
    SYN = 2,
    RST = 4,
    ACK = 16,
};

enum {
    ICMP = 1,
    TCP = 6,
    UDP = 17,
};

/* Offsets in a frame whose IP header has no options. */
enum {
    AT_TYPE = 12,
    AT_IP = 14,
    AT_IP_LENGTH = AT_IP + 2,
    AT_PROTOCOL = AT_IP + 9,
    AT_SOURCE = AT_IP + 12,
    AT_DESTINATION = AT_IP + 16,
    AT_BODY = AT_IP + 20,
    AT_SEQUENCE = AT_BODY + 4,
    AT_FLAGS = AT_BODY + 13,
    AT_TCP_DATA = AT_BODY + 20,
};

struct frame {
    size_t size;
    uint8_t bytes[NETDEV_ETHERNET_HEADER + MTU];
};

/* Big-endian fields. */
uint32_t field(const struct frame *frame, size_t at, size_t size);
void set_field(struct frame *frame, size_t at, size_t size, uint32_t value);

struct frame arp_request(void);
struct frame datagram(uint32_t source, uint32_t destination, uint16_t port, const char *text);
struct frame echo_request(void);
/* From `port` to port 80. */
struct frame segment(uint16_t port, uint8_t flags, uint32_t sequence, uint32_t acknowledged,
                     const char *text);

/* Makes the checksums right again, so that a damaged field is looked at. */
void seal(struct frame *frame);

/* Connects to the device, afresh if it was connected before. */
bool wire_open(void);
void wire_send(const struct frame *frame);

/* Waits up to `ms` for a frame that `matches`, and drops all others. */
bool wire_expect(bool (*matches)(const struct frame *), unsigned ms, struct frame *found);
