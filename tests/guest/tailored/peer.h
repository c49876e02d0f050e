/*
 * A peer is a copy of this program that claims to use certain state, and both calls and serves.
 * The driver tells two of them how to behave, has one call the other, and asks what they saw.
 * Assembly includes this.
 */
#pragma once

#include <uapi/uses.h>

#define ROLE_HONEST 0  /* leaves a secret in all the state that it is told to use */
#define ROLE_SPY 1     /* leaves nothing, and looks at everything */
#define ROLE_SPOILER 2 /* leaves everything as wrong as it can */

#define PEER_MEET 0    /* the call under test, from another peer */
#define PEER_PREPARE 1 /* w1: the role; w2: the USES_* bits that it really uses */
#define PEER_CALL 2    /* w1: the pid of the other peer */
#define PEER_VERDICT 3 /* gives the bits below */

#define SAW_XMM 0x1
#define SAW_YMM 0x2
#define SAW_X87_VALUE 0x4
#define SAW_X87_POINTER 0x8
#define SAW_X87_STATUS 0x10
#define SAW_SSE_FLAGS 0x20
#define SAW_FS 0x40
#define WRONG_MXCSR 0x100
#define WRONG_X87_CONTROL 0x200
#define WRONG_X87_STATUS 0x400 /* a pending exception too */
#define WRONG_X87_STACK 0x800
#define WRONG_FS 0x1000
#define WRONG_DIRECTION 0x2000

#define SECRET 0xd1ce5ec2e7c0ffee
#define SECRET_FS 0x5ec2e7
#define HONEST_MXCSR 0x3fbf      /* rounds down, with every flag set */
#define HONEST_X87_CONTROL 0x77f /* rounds down */

#ifndef __ASSEMBLER__
#include <stdint.h>

/* `flags` are for its connections. Gives main()'s result. */
int peer_main(uint32_t flags);

/* The name under which a peer serves. */
const char *peer_name(uint32_t pid);
#endif
