/*
 * The stack's two devices. The Ethernet device leads to a mirror: what is
 * sent to MIRROR_HOST comes back as if from there, so the stack is both ends of each connection.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define LOOPBACK_HOST 0x0100007f /* 127.0.0.1 */
#define MIRROR_HOST 0x0202000a   /* 10.0.2.2 */

/* What the Ethernet device does to TCP segments. Zeroed, it delivers each after a millisecond. */
extern struct wire_faults {
    unsigned lost_percent; /* on loopback too, as when the stack has no memory for a frame */
    unsigned repeated_percent;
    unsigned cut_percent;   /* only the start of the data arrives, as from a peer that trims */
    unsigned boast_percent; /* the window seems wide open, as from a peer that later shrinks it */
    unsigned most_delay_ms; /* each has a delay of its own, so they overtake each other */
} wire_faults;

/* On both devices. */
extern struct wire_counts {
    uint64_t segments;
    uint64_t predicted;      /* those of them that prediction_send has built */
    uint64_t empty_in_a_row; /* without data, SYN or FIN */
    uint64_t overruns;       /* segments that reach beyond their receiver's window */
} wire_counts;
