/*
 * The upper half of the address space. The lower half is the slots. Assembly includes this.
 *
 * Each CPU has its own kernel root table, so per-CPU things have one fixed address and no code
 * needs GS, which a domain could change. Every page is User and under key 0 unless marked "open":
 * those are supervisor pages, which keys do not guard and every domain can reach.
 */
#pragma once

#define DIRECT_MAP 0xffff800000000000
#define KERNEL_BASE 0xffffffff80000000

#define FIXED_IDT 0xffffffffc0000000        /* open, read-only; user root tables map another */
#define FIXED_GDT 0xffffffffc0001000        /* open, read-only; also in user root tables */
#define FIXED_INDEX 0xffffffffc0002000      /* open, read-only: struct index_page */
#define FIXED_TRAP_STACK 0xffffffffc0004000 /* open, writable: struct trap_stack */
#define FIXED_CPU 0xffffffffc0006000        /* struct cpu */
#define FIXED_ENTRY 0xffffffffc0008000      /* struct entry_page */
#define FIXED_OUT_TABLE 0xffffffffc000a000  /* the page table whose first entry maps FIXED_OUT */
#define FIXED_STACK 0xffffffffc0010000
#define FIXED_STACK_TOP 0xffffffffc0018000
#define FIXED_LAPIC 0xffffffffc0020000
#define FIXED_IOAPIC 0xffffffffc0021000
#define FIXED_OUT 0xffffffffc0200000 /* the code that leaves the kernel root table */

/* User root tables are shared between CPUs, so there each CPU has a block of its own. */
#define FIXED_BLOCKS 0xffffffffc0400000
#define BLOCK_BYTES 0x8000
#define BLOCK_ENTRY 0x0000     /* struct entry_page; in a kernel root table, an open TSS */
#define BLOCK_OUT_TABLE 0x2000 /* user root tables only */
#define BLOCK_IN 0x3000        /* user root tables only: ends with the CR3 write */
#define BLOCK_LANDING 0x4000   /* kernel root tables only: what runs after it */

/*
 * A root table that a view shows maps itself, as a supervisor page, so that the entry code can read
 * which space it has come from. That word is even, so the CPU takes it for an absent entry.
 */
#define ROOT_SELF_INDEX 510
#define ROOT_SPACE_INDEX 509
#define ROOT_SPACE_WORD (0xffffff7fbfdfe000 + 8 * ROOT_SPACE_INDEX)

/* A gate adds 32 bits to a thread's offset to find its record, and the areas lie further off. */
#define INDEX_BIAS (SLOT_THREADS - SLOT_FORKED_THREADS)

#define MAX_CPUS 32

#define SELECTOR_KERNEL_CODE 0x08
#define SELECTOR_KERNEL_DATA 0x10
#define SELECTOR_USER_DATA 0x1b
#define SELECTOR_USER_CODE 0x23
#define SELECTOR_FIRST_TSS 0x30

#define VECTOR_DEBUG 1
#define VECTOR_NMI 2
#define VECTOR_BREAKPOINT 3
#define VECTOR_INVALID_OPCODE 6
#define VECTOR_PAGE_FAULT 14
#define VECTOR_TIMER 32    /* the first that is not an exception */
#define VECTOR_POKE 33     /* from another CPU: come to a safe point, and look at your run queue */
#define VECTOR_WATCHDOG 34 /* from the monitor, not the APIC */
#define VECTOR_FIRST_LINE 36
#define VECTOR_FIRST_MSI 52 /* after the ISA lines */
#define VECTOR_LAST_MSI 62
#define VECTOR_SPURIOUS 63
#define VECTOR_COUNT 64
#define VECTOR_STUB_BYTES 16

/* What is done to an instruction of the entry code at boot. Each way has two tokens. */
#define PATCH_TOKEN_IN 0
#define PATCH_TOKEN_OUT 2
#define PATCH_RDPKRU 4
#define PATCH_WRPKRU 5

/* cpu.mode: the only word that the kernel believes about who was interrupted. */
#define MODE_DOMAIN 0
#define MODE_KERNEL 1 /* also while ring 3 runs: its traps take another way in */
#define MODE_IDLE 2
