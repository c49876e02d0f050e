/* lwIP's configuration: its raw API for IPv4, called under one lock, with no thread of its own. */
#pragma once

#include <chcore/proto/net.h>

#define NO_SYS 1
#define SYS_LIGHTWEIGHT_PROT 0
#define LWIP_SOCKET 0
#define LWIP_NETCONN 0
#define LWIP_STATS 0
#define LWIP_NOASSERT
#define LWIP_TIMERS 0 /* they tick for ever; timer.c stops when nothing is due */

/* No fixed pools, which one client could drain. The limits in net.h bound the memory instead. */
#define MEM_ALIGNMENT 8
#define MEM_CUSTOM_ALLOCATOR 1
#define MEMP_MEM_MALLOC 1
#define MEM_CUSTOM_MALLOC port_allocate
#define MEM_CUSTOM_CALLOC port_allocate_zeroed
#define MEM_CUSTOM_FREE port_free

/* Every frame goes through a driver, even one that this machine sends to itself. */
#define LWIP_NETIF_LOOPBACK 0
#define LWIP_HAVE_LOOPIF 0
#define LWIP_CHECKSUM_CTRL_PER_NETIF 1
#define LWIP_ARP 1
#define ARP_QUEUEING 1
#define ARP_QUEUE_LEN 32
#define IP_FRAG 0
#define IP_REASSEMBLY 0

#define LWIP_RAW 1 /* to hear that a datagram was refused */
#define SO_REUSE 1
#define IP_SOF_BROADCAST 1

/* Four segments fit a window, so a sender is never left waiting for a delayed ACK. */
#define TCP_MSS 16000
#define TCP_WND NET_STREAM_BUFFER_BYTES
#define TCP_SND_BUF NET_STREAM_BUFFER_BYTES
#define TCP_WND_UPDATE_THRESHOLD (TCP_WND / 2)
#define TCP_SND_QUEUELEN 256
#define TCP_SNDLOWAT 1024 /* unused by the raw API, but lwIP rejects its default with this MSS */
#define TCP_OVERSIZE 256
#define TCP_OOSEQ_MAX_PBUFS 64
#define TCP_LISTEN_BACKLOG 1
#define TCP_SYNMAXRTX 12

#define LWIP_HOOK_TCP_ISN(local_ip, local_port, remote_ip, remote_port) \
    ((void)(local_ip), port_random())
