/*
 * The gate generator: fills pages with the code that carries calls. It depends on nothing but the
 * scanner, so the kernel and the host's benchmark run the same output.
 *
 * A connection has an entry page in each end's slot. The client calls its page with four words in
 * rdi, rsi, r8 and r9, and gets the result in rdi; only rsp, the control words and the exception
 * flags survive. The server's page runs the handler and sends the result back. Each page comes as a
 * gate, for two domains, or as a stub that asks the kernel. The server's also comes as a reply
 * gate, for a domain whose client is in ring 3. They differ only from gate_server_tail() on, or
 * from 0 in a client's.
 *
 * Every function that writes a page writes all of it, and returns false if the page must not be
 * used: RDRAND failed, or the page holds a forbidden sequence other than its own WRPKRUs.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "record.h"

#define GATE_PAGE_BYTES 4096

/* Offsets in either kind of syscall page. */
#define SYSCALL_PAGE_RETURN 2     /* a `ret` */
#define SYSCALL_PAGE_GATE 3       /* the last point at which a domain still takes interrupts */
#define SYSCALL_PAGE_OUT 96       /* the kernel's way into the domain */
#define SYSCALL_PAGE_END_CALL 192 /* ends a call as a gate would; the same in both from here on */

/*
 * Where a server's page has its reply gate, which begins with CLI. No other page has code in this
 * range, so the monitor can tell from an address that interrupts are off for an honest reason.
 */
#define REPLY_GATE 0x200
#define REPLY_GATE_BYTES 0x80

/* Every address is where the code will find the thing, and all but `pkru` lie within 2 GiB. */
struct gate_end {
    uintptr_t entry;        /* this page */
    uintptr_t records;      /* the call_record at thread offset 0 */
    uintptr_t syscall_page; /* stubs only */
    uint32_t stub_number;   /* stubs only: the system call to make */
    uint32_t endpoint;
    uint32_t pkru;            /* gates only */
    bool keep_registers;      /* waives the clearing of this side's registers */
    bool ignores_sse_control; /* its code can neither set nor read MXCSR, so that needs no saving */
};

struct gate_connection {
    struct gate_end client;
    struct gate_end server;
    uintptr_t handler_word; /* in the server's memory: the address of the handler */
    uintptr_t badge_word;   /* likewise: its fifth argument */
    uintptr_t index_word;   /* within 2 GiB of 0, open to every key: the running thread's offset */
    int32_t busy_result;    /* for a call that would re-enter the server */
    bool is_specimen;       /* only to be read: its tokens are 0 */
};

/* Where a gate into the kernel leads. */
struct gate_kernel {
    uintptr_t entry;
    uint32_t domain_id; /* arrives in ecx; a reply gate adds the server's endpoint in esi */
};

struct gate_domain {
    uintptr_t syscall_page;
    uintptr_t own_word; /* always mapped, under the domain's key */
    uintptr_t index_word;
    struct gate_kernel kernel;
    uint32_t pkru;
};

bool gate_write_gates(const struct gate_connection *connection, void *client_page,
                      void *server_page);
bool gate_write_reply(const struct gate_connection *connection, const struct gate_kernel *kernel,
                      void *server_page);
bool gate_write_stubs(const struct gate_connection *connection, void *client_page,
                      void *server_page);
bool gate_write_domain_syscalls(const struct gate_domain *domain, void *page);
bool gate_write_ring3_syscalls(void *page);

/*
 * From now on, "gates" are plain calls that change no key and clear no register: the baseline of
 * the evaluation. Whoever runs them must have every key open. There is no way back.
 */
void gate_give_up_isolation(void);

/* The offset in a server's page that its handler returns to. */
size_t gate_server_tail(void);

/* Where a domain's syscall page has the jump that follows its STI, past every check. */
size_t gate_syscall_last_jump(void);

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
