#include "frames.h"

#include <string.h>

#include <chcore/clock.h>
#include <chcore/service.h>

#define NEIGHBOUR_MAC 2, 0, 0, 0, 0, 2

static ipc_struct_t wire;
static _Alignas(struct netdev_frame) char arrived[IPC_PAYLOAD_BYTES];
static size_t arrived_size, arrived_seen;

uint32_t field(const struct frame *frame, size_t at, size_t size)
{
    uint32_t value = 0;

    for (size_t i = 0; i < size; i++)
        value = value << 8 | frame->bytes[at + i];
    return value;
}

void set_field(struct frame *frame, size_t at, size_t size, uint32_t value)
{
    for (; size--; value >>= 8)
        frame->bytes[at + size] = (uint8_t)value;
}

static void checksum(struct frame *frame, size_t at, size_t start, size_t end, uint32_t sum)
{
    set_field(frame, at, 2, 0);
    for (size_t i = start; i < end; i++)
        sum += (uint32_t)frame->bytes[i] << (i % 2 ? 0 : 8);
    while (sum >> 16)
        sum = (sum & 0xffff) + (sum >> 16);
    set_field(frame, at, 2, ~sum);
}

void seal(struct frame *frame)
{
    uint32_t protocol = frame->bytes[AT_PROTOCOL];
    size_t body = AT_IP + (frame->bytes[AT_IP] & 15u) * 4;
    size_t end = AT_IP + field(frame, AT_IP_LENGTH, 2);
    uint32_t pseudo_header = protocol + (uint32_t)(end - body);

    checksum(frame, AT_IP + 10, AT_IP, body, 0);
    if (end > frame->size || end < body)
        return;
    for (size_t at = AT_SOURCE; at < AT_BODY; at += 2)
        pseudo_header += field(frame, at, 2);
    if (protocol == ICMP)
        checksum(frame, body + 2, body, end, 0);
    else
        checksum(frame, body + (protocol == TCP ? 16 : 6), body, end, pseudo_header);
}

struct frame arp_request(void)
{
    struct frame frame = {.size = 42, .bytes = {GUEST_MAC, NEIGHBOUR_MAC}};

    set_field(&frame, AT_TYPE, 2, ARP);
    set_field(&frame, AT_IP, 4, 0x00010800);     /* Ethernet and IPv4 */
    set_field(&frame, AT_IP + 4, 4, 0x06040001); /* the sizes of their addresses, and "request" */
    memcpy(frame.bytes + AT_IP + 8, (uint8_t[]){NEIGHBOUR_MAC}, NETDEV_ADDRESS_BYTES);
    set_field(&frame, AT_IP + 14, 4, NEIGHBOUR);
    set_field(&frame, AT_IP + 24, 4, GUEST);
    return frame;
}

static struct frame packet(uint8_t protocol, size_t header_bytes, const char *text)
{
    struct frame frame = {
        AT_BODY + header_bytes + strlen(text),
        {GUEST_MAC, NEIGHBOUR_MAC, 8, 0, 0x45, 0, 0, 0, 0, 0, 0, 0, 64, protocol}};

    set_field(&frame, AT_IP_LENGTH, 2, (uint32_t)frame.size - AT_IP);
    set_field(&frame, AT_SOURCE, 4, NEIGHBOUR);
    set_field(&frame, AT_DESTINATION, 4, GUEST);
    memcpy(frame.bytes + AT_BODY + header_bytes, text, strlen(text) + 1);
    return frame;
}

struct frame datagram(uint32_t source, uint32_t destination, uint16_t port, const char *text)
{
    struct frame frame = packet(UDP, 8, text);

    set_field(&frame, AT_SOURCE, 4, source);
    set_field(&frame, AT_DESTINATION, 4, destination);
    set_field(&frame, AT_BODY, 4, (uint32_t)port << 16 | port);
    set_field(&frame, AT_BODY + 4, 2, (uint32_t)frame.size - AT_BODY);
    seal(&frame);
    return frame;
}

struct frame echo_request(void)
{
    struct frame frame = packet(ICMP, 8, "is anybody there?");

    frame.bytes[AT_BODY] = 8;
    seal(&frame);
    return frame;
}

struct frame segment(uint16_t port, uint8_t flags, uint32_t sequence, uint32_t acknowledged,
                     const char *text)
{
    struct frame frame = packet(TCP, 20, text);

    set_field(&frame, AT_BODY, 4, (uint32_t)port << 16 | 80);
    set_field(&frame, AT_SEQUENCE, 4, sequence);
    set_field(&frame, AT_SEQUENCE + 4, 4, acknowledged);
    set_field(&frame, AT_FLAGS - 1, 4, 5u << 28 | (uint32_t)flags << 16 | 0xffff);
    seal(&frame);
    return frame;
}

bool wire_open(void)
{
    static bool is_open;

    if (is_open)
        ipc_close_connection(&wire);
    arrived_size = 0;
    is_open = service_connect(&wire, DRIVER, 0) == 0;
    return is_open;
}

static void exchange(size_t size)
{
    struct ipc_payload payload = {ipc_payload_area(&wire), size, arrived, sizeof(arrived), 0};

    netdev_call_exchange(&wire, NULL, NULL, &payload);
    arrived_size = payload.out_length;
    arrived_seen = 0;
}

void wire_send(const struct frame *frame)
{
    struct netdev_frame *out = ipc_payload_area(&wire);

    out->length = (uint32_t)frame->size;
    memcpy(out->bytes, frame->bytes, frame->size);
    exchange(netdev_frame_space(frame->size));
}

bool wire_expect(bool (*matches)(const struct frame *), unsigned ms, struct frame *found)
{
    for (deadline_t deadline = deadline_after(ms * NS_PER_MS);; exchange(0)) {
        while (arrived_seen < arrived_size) {
            const struct netdev_frame *frame = (const void *)(arrived + arrived_seen);
            arrived_seen += netdev_frame_space(frame->length);
            *found = (struct frame){.size = frame->length};
            memcpy(found->bytes, frame->bytes, frame->length);
            if (matches(found))
                return true;
        }
        if (clock_now() > deadline)
            return false;
        usys_sleep(deadline_after(NS_PER_MS));
    }
}
