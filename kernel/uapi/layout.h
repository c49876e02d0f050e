/*
 * The shape of a slot: the 512 GiB, one top-level page-table entry, that hold all of a process.
 * Every offset is from the slot's base and is the same in every placement. Assembly includes this.
 *
 *   SLOT_IMAGE        the program's segments
 *   SLOT_TWINS        a struct code_twin for each page of code that has two versions, read-only
 *   SLOT_HANDLERS     a server's handler and badges, read-only, for its entries to read
 *   SLOT_INFO         struct process_page, read-only
 *   SLOT_SYSCALL      the syscall page
 *   SLOT_ENTRIES      a page of code for each endpoint, with unmapped pages between them
 *   SLOT_THREADS      an area for each thread index. The child of a fork has them higher or lower,
 *                     from SLOT_FORKED_THREADS up, so that its thread keeps its parent's stack
 *   SLOT_MAPPINGS     what vmspace_map hands out
 */
#pragma once

#define PAGE_BYTES 0x1000
#define LARGE_PAGE_BYTES 0x200000

#define SLOT_SHIFT 39
#define SLOT_BYTES 0x8000000000
#define SLOT_IMAGE 0x200000
#define SLOT_IMAGE_END 0x3fe00000
#define SLOT_TWINS 0x3fe02000
#define SLOT_HANDLERS 0x3ffff000
#define SLOT_INFO 0x40000000
#define SLOT_SYSCALL 0x40002000
#define SLOT_DIVERSION 0x40003800 /* unmapped: see posix/upcall.h in the kernel */
#define SLOT_ENTRIES 0x40004000
#define SLOT_FORKED_THREADS 0x80000000
#define SLOT_THREADS 0x2080000000
#define SLOT_MAPPINGS 0x6100000000
#define SLOT_MAPPINGS_END 0x7fc0000000

#define ENTRY_STRIDE 0x2000

/* In slot 0, each space has the pages of the gates by which VMFUNC leads in and out of it. */
#define BRIDGES 0x4000000000
#define BRIDGES_BYTES 0x80000000
#define BRIDGE_STRIDE 0x4000

#define MAX_PROCESSES 255 /* slot 0 is no process's */
#define MAX_DOMAINS 15    /* key 0 is the kernel's */
#define MAX_THREADS 1024
#define MAX_THREADS_PER_PROCESS 256
#define MAX_ENDPOINTS 496 /* connection ends of one process, client and server together */
#define MAX_CONNECTIONS_TO_SERVER 32 /* from one client, so that it cannot take them all */
#define MAX_CAPS 1024                /* of one process */
#define MAX_TWINS 250                /* pages of one process's code that have two versions */
#define MAX_REGIONS 1024             /* mappings of one process */

/*
 * A thread runs in whichever process it has called, so every process has an area for every thread
 * index, filled in on first touch and emptied when the thread ends. Rounding the stack pointer
 * or FS down to AREA_BYTES finds it. Everything in an area that is not named here is a guard.
 */
#define AREA_SHIFT 27
#define AREA_BYTES 0x8000000
#define AREA_STACK_BYTES 0x800000
#define AREA_RECORD 0x2080000 /* the stack ends here, and struct call_record begins */
#define AREA_LOCAL 0x2081000  /* thread-local state, all zero at first */
#define AREA_EPK 0x2085000    /* struct epk_thread, which follows that */
#define AREA_EPK_END 0x2087000
#define AREA_TLS_BYTES 0x1c00000      /* a program's own thread-local variables, which lie below */
#define AREA_THREAD_POINTER 0x7e00000 /* this, where FS points. A page lies above it too */
#define AREA_SPARE_STACK 0x7fff000    /* ends here, and is for upcalls when the stack is full */
#define AREA_SPARE_STACK_BYTES 0x180000
#define AREA_BUFFERS 0x2100000 /* for each endpoint, memory shared with the other end */
#define IPC_BUFFER_BYTES 0x20000
