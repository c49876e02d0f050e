/* What each CPU has for itself, and setting it up. */
#pragma once

#include <arch/layout.h>
#include <arch/tlb.h>
#include <arch/x86.h>

/* What IRETQ pops. */
struct iret_frame {
    uint64_t rip, cs, rflags, rsp, ss;
};

struct trap_frame {
    uint64_t r15, r14, r13, r12, r9, r8, rbp, rdi, rsi, rbx;
    uint64_t r11, r10, rdx, rcx, rax; /* those that a key switch needs */
    uint64_t vector, error;
    struct iret_frame iret;
};

struct tss {
    uint32_t reserved;
    uint64_t rsp[3];
    uint64_t ist[8]; /* from 1 */
    uint16_t more_reserved[5];
    uint16_t io_map;
} __attribute__((packed));

/*
 * Where the CPU pushes a trap's frame under the kernel root table. Any domain can read and write
 * it, so the kernel takes it as a claim, and leaves nothing in it but the frame that IRETQ needs.
 */
struct trap_stack {
    uint8_t unused[PAGE_BYTES - sizeof(struct trap_frame)];
    struct trap_frame frame; /* from r11 on */
};

/* Its counterpart under a user root table, which only the CPU and the kernel can write. */
struct entry_page {
    struct tss tss;
    uint64_t kernel_root;
    uint64_t rip;        /* after the last SYSCALL */
    uint64_t pkru;       /* of the ring-3 code that is being entered or was left */
    uint64_t is_in_view; /* that code runs on a window, and may change its space */
    struct space *space; /* if so, where it was sent, and on entry where it has come from */
    uint8_t unused[PAGE_BYTES - sizeof(struct tss) - 40 - sizeof(struct trap_frame)];
    struct trap_frame frame;
};

struct index_page {
    uint64_t thread_offset; /* the running thread's index, times AREA_BYTES, plus INDEX_BIAS */
};

/* The bits of cpu.flags, which sched/pause.h explains. */
#define CPU_PASSING 0x1          /* it is taking a thread into another process, without the lock */
#define CPU_MUST_LOOK 0x80000000 /* it must come to a safe point before it enters any process */

/* Only the CPU itself touches this, except where a field says otherwise. */
struct cpu {
    uint32_t mode;
    uint32_t flags;            /* others set CPU_MUST_LOOK, atomically and with the lock */
    uint32_t caller;           /* the number of the domain whose system call this is */
    uint32_t exit_pkru;        /* for exit_frame_to_domain */
    uint64_t out_entry;        /* the page-table entry for FIXED_OUT */
    uintptr_t out_entry_alias; /* where user root tables see it */
    uintptr_t block;

    struct thread *thread;    /* the lock; NULL while idle, or once it has blocked or ended */
    struct index_page *index; /* writable */
    bool must_schedule;       /* see ask_to_schedule */
    bool must_balance;
    uint32_t pokes_due;     /* a bit for each CPU: see arch/lock.h */
    uintptr_t stepped_from; /* while the thread is stepped through a gate: its last address */
    uint32_t interruptions; /* and how many other traps it has taken there */
    deadline_t timer_due;   /* DEADLINE_NEVER while the timer is not set */
    deadline_t turn_began;  /* of `thread` */
    deadline_t last_sample;
    uint64_t uncharged_ns; /* see trap/sample.h */
    struct event_counts events;
    uint64_t epk_root;   /* the last that a process with memory domains ran on */
    struct tlb_tags tlb; /* others clear is_current, with the lock */

    struct cpu *self;              /* the address that other CPUs know it by */
    volatile bool is_quiet;        /* it is idle or paused; others read this */
    void (*volatile errand)(void); /* while booting: see smp.h */
    uint32_t number;
    uint32_t apic_id;
    uint64_t *root;
};

_Static_assert(sizeof(struct entry_page) == PAGE_BYTES && sizeof(struct cpu) <= PAGE_BYTES, "");

#define this_cpu ((struct cpu *)FIXED_CPU)
#define this_entry ((struct entry_page *)FIXED_ENTRY)
#define this_trap_stack ((struct trap_stack *)FIXED_TRAP_STACK)

extern struct cpu *cpus[MAX_CPUS];
extern uint32_t cpu_count;

#define for_each_cpu(cpu) \
    for (struct cpu **cpu_ = cpus, *(cpu); cpu_ < cpus + cpu_count && ((cpu) = *cpu_, true); cpu_++)

/* With the lock. The flag is what a system call looks at on its way out. */
static inline void ask_to_schedule(void)
{
    this_cpu->must_schedule = true;
    this_cpu->flags |= CPU_MUST_LOOK;
}

/* Whether protection keys work in ring 0 as far as CPUID tells, with RDRAND for the tokens. */
const char *cpu_why_no_domains(void);

/* Once, while the kernel's code can still be written: tokens, and no PKRU where there is none. */
void cpu_patch_entry_code(bool uses_keys);

/* Which of USES_EVERYTHING this machine has. Set by cpu_start. */
extern uint32_t cpu_offers;

/* Loads descriptor tables and MSRs, under this CPU's kernel root table. */
void cpu_start(void);

/* Descriptor tables, a page each, for the root tables to map. */
extern uint64_t gdt[], kernel_idt[], user_idt[];
extern struct tss kernel_tss;
void cpu_describe(uint32_t number, struct entry_page *entry);

/* Whether the TLB keeps its entries across CR3 writes. The boot check sets it. */
extern bool tlb_is_tagged;

/* Drops what this CPU holds from its kernel root table: everything, or the outbound page. */
void tlb_flush(void);
void tlb_forget_out_page(void);

/* Writes CR3. It is unmapped before any process runs. */
void boot_load_root(uint64_t root);
