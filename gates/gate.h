/*
 * The gate generator: fills pages with the code that carries calls. It depends on nothing but the
 * scanner, so the kernel and the host's benchmark run the same output. Assembly includes this.
 *
 * A connection has an entry page in each end's slot. The client calls its page with four words in
 * rdi, rsi, r8 and r9, and gets the result in rdi; only rsp, FS, the control words and the
 * exception flags survive. The server's page runs the handler and sends the result back. An entry
 * has a head, which is tailored to its end and never changes, and a tail, which is either half of a
 * gate or a stub that asks the kernel.
 *
 * A function that gives false has written a page that must not be used: RDRAND failed, or the page
 * holds a forbidden sequence other than its own switches.
 */
#pragma once

#include <uapi/layout.h>
#include <uapi/uses.h>

#include "record.h"

/* Offsets in a syscall page. */
#define SYSCALL_PAGE_RETURN 2       /* a `ret`, which ends every call that the kernel has handled */
#define SYSCALL_PAGE_GATE 3         /* the last point at which a domain still takes interrupts */
#define SYSCALL_PAGE_OUT 96         /* the kernel's way into a domain */
#define SYSCALL_PAGE_KEEP_STATE 192 /* the same in every placement from here on */

#ifndef __ASSEMBLER__

#include <stdbool.h>

/* Every address but `page` is where the code will find the thing, and those lie within 2 GiB. */
struct gate_end {
    uint8_t *page; /* to write the entry to */
    uintptr_t entry;
    uintptr_t records; /* the call_record at thread offset 0 */
    uintptr_t syscall_page;
    uint32_t stub_number; /* the system call that its stub makes */
    uint32_t endpoint;
    uint32_t pkru;
    uint32_t uses;        /* see uapi/uses.h */
    bool keep_registers;  /* waives the wiping of this side's registers */
    uint8_t *bridge_page; /* these three are for a bridge only */
    uintptr_t bridge;
    uint32_t view;
    uint32_t tail; /* set by the generator: the offset at which the head ends */
};

struct gate_connection {
    struct gate_end client;
    struct gate_end server;
    uintptr_t handler_word; /* in the server's memory: the address of the handler */
    uintptr_t badge_word;   /* likewise: its fifth argument */
    uintptr_t index_word;   /* within 2 GiB of 0, holds the running thread's offset; 0 in ring 3 */
    int32_t busy_result;    /* for a call that would re-enter the server */
    bool is_specimen;       /* only to be read: its tokens are 0 */
};

bool gate_write_stubs(struct gate_connection *connection);
bool gate_write_gates(struct gate_connection *connection);
bool gate_write_bridge(struct gate_connection *connection);

/* What the syscall page of a process in ring 0 needs to know. */
struct gate_domain {
    uintptr_t syscall_page;
    uintptr_t own_word; /* always mapped, under the domain's key */
    uintptr_t index_word;
    uintptr_t kernel_entry;
    uint32_t number; /* arrives there in ecx */
    uint32_t pkru;
};

/* These write a syscall page up to SYSCALL_PAGE_KEEP_STATE, and from there on. NULL is ring 3. */
bool gate_write_syscalls(const struct gate_domain *domain, uint8_t *page);
void gate_write_keep_state(uint32_t uses, uint8_t *page);

/* Where a domain's syscall page has the jump that follows its STI, past every check. */
extern const uint8_t gate_syscall_last_jump;

/*
 * QEMU 10 runs INTO, AAM and SALC, which 64-bit mode does not have. So tokens do without them, and
 * have 58 bits instead of 61, until this says that the CPU has been seen to refuse all three.
 */
extern bool gate_doubted_opcodes_fault;

/* A fresh token, fit to stand in code. */
bool gate_draw_token(uint64_t *token);

/* Four bytes more of one, fit to follow a PKRU there. */
bool gate_draw_tail(uint32_t *tail);

/* The PKRU that denies every key but `key`. Access-disable alone is enough. */
static inline uint32_t gate_pkru(unsigned key)
{
    return 0x55555555u & ~(1u << (2 * key));
}

#endif
