/* Between the templates and the generator: the parts of a page, their pieces, and their holes. */
#pragma once

#define PART_CLIENT_HEAD 0 /* the start of an entry, which is the same for every carrier */
#define PART_SERVER_HEAD 1
#define PART_STUB 2 /* the rest of either entry, when the kernel carries the call */
#define PART_CALL 3 /* and when a gate does */
#define PART_RETURN 4
#define PART_SYSCALL 5 /* the three parts of a syscall page */
#define PART_SYSCALL_OUT 6
#define PART_KEEP_STATE 7
#define PART_CLIENT_EXIT 8 /* the end and the start of each page of a bridge */
#define PART_SERVER_EXIT 9
#define PART_CLIENT_LANDING 10
#define PART_SERVER_LANDING 11

/*
 * A part is those of its pieces that meet a condition of the end that it is for. The conditions are
 * that end's USES_* bits, and these.
 */
#define ALWAYS 0x80000000
#define IN_RING_0 0x40000000
#define IN_RING_3 0x20000000
#define ACROSS_SPACES 0x10000000
#define WITH_KEYS 0x8000000
#define WITHOUT_KEYS 0x4000000
#define WIPES(uses) ((uses) << 32) /* it has one of them, and has not waived the wiping */

#define HOLE_64 8       /* the value; each of these three is also the hole's size */
#define HOLE_32 4       /* its low half */
#define HOLE_8 1        /* its low byte */
#define HOLE_RELATIVE 0 /* in four bytes, its distance from the end of the hole */

/* What fills a hole. Each end has these, and a template says CLIENT(X) or SERVER(X). */
#define TOKEN 0 /* of the way to that end */
#define PKRU 1
#define RECORDS 2
#define LINK 3
#define VIEW 4
#define BRIDGE_EXIT 5
#define END_FIELDS 6
#define CLIENT(field) (field)
#define SERVER(field) (END_FIELDS + (field))

#define FIELD_INDEX 12
#define FIELD_SERVER_ENTRY 13
#define FIELD_ENTRY_TO_RECORDS 14
#define FIELD_COUNTER 15
#define FIELD_BADGE 16
#define FIELD_HANDLER 17
#define FIELD_BUSY_RESULT 18
#define FIELD_NUMBER 19 /* of a stub's system call, or of a syscall gate's process */
#define FIELD_SYSCALL_PAGE 20
#define FIELD_KEEP_STATE 21
#define FIELD_ALWAYS_FNINIT 22
#define FIELD_VIEW_BACK 23
#define FIELD_COUNT 24

#ifndef __ASSEMBLER__

#include <stdint.h>

/* A piece ends where the next one starts. The table ends with one that has no condition. */
struct gate_piece {
    uint64_t conditions;
    uint16_t start; /* in gate_code */
    uint16_t first_hole;
    uint16_t first_switch; /* how many instructions that the scanner finds come before it */
    uint16_t part;
};

struct gate_hole {
    uint16_t end; /* in gate_code */
    uint8_t kind;
    uint8_t field;
};

extern const uint8_t gate_code[];
extern const struct gate_piece gate_pieces[];
extern const struct gate_hole gate_holes[];

#endif
