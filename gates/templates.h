/* Between templates.S and the generator: the templates, and the holes in them. */
#pragma once

#define HOLE_64 0       /* the value */
#define HOLE_32 1       /* its low half */
#define HOLE_RELATIVE 2 /* its distance from the end of the hole */
#define HOLE_8 3        /* its low byte */

#define FIELD_TOKEN_IN 0  /* into the server, or into the kernel */
#define FIELD_TOKEN_OUT 1 /* and back */
#define FIELD_INDEX 2
#define FIELD_CLIENT_RECORDS 3
#define FIELD_CLIENT_LINK 4
#define FIELD_CLIENT_PKRU 5
#define FIELD_SERVER_RECORDS 6
#define FIELD_SERVER_LINK 7
#define FIELD_SERVER_PKRU 8
#define FIELD_SERVER_ENTRY 9
#define FIELD_ENTRY_TO_RECORDS 10
#define FIELD_COUNTER 11
#define FIELD_BADGE 12
#define FIELD_HANDLER 13
#define FIELD_BUSY_RESULT 14
#define FIELD_SYSCALL_NUMBER 15
#define FIELD_SYSCALL_PAGE 16
#define FIELD_CLIENT_WORD 17
#define FIELD_KERNEL_ENTRY 18
#define FIELD_DOMAIN_ID 19
#define FIELD_SERVER_ENDPOINT 20
#define FIELD_REPLY_GATE 21
#define FIELD_ALWAYS_FNINIT 22
#define FIELD_COUNT 23

#ifndef __ASSEMBLER__

#include <stdint.h>

/* All offsets are into gate_code. */
struct gate_template {
    uint16_t start;
    uint16_t end;
    uint16_t first_hole;
    uint16_t end_hole;
    uint16_t wrpkrus;
};

struct gate_hole {
    uint16_t end;
    uint8_t kind;
    uint8_t field;
};

extern const uint8_t gate_code[];
extern const struct gate_hole gate_holes[];

extern const struct gate_template template_save_control, template_save_x87_control,
    template_restore_caller, template_clear_vectors, template_clear_caller, template_clear_callee,
    template_call, template_reset_x87, template_run_handler, template_take_result, template_return,
    template_reply_head, template_reply, template_stub, template_syscall_ring3,
    template_syscall_head, template_into_kernel, template_out_of_kernel, template_direct_call,
    template_direct_return, template_direct_reply, template_direct_into_kernel,
    template_direct_out_of_kernel;

#endif
