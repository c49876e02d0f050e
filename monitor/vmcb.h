/* The VMCB and its codes: AMD64 Architecture Programmer's Manual, volume 2, appendices B and C. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* An exit code below 0xa0 is also the number of its bit among the intercepts. */
enum {
    VMEXIT_CR8_READ = 0x08,
    VMEXIT_CR0_WRITE = 0x10,
    VMEXIT_CR4_WRITE = 0x14,
    VMEXIT_CR8_WRITE = 0x18,
    VMEXIT_DR0_READ = 0x20,
    VMEXIT_DR15_WRITE = 0x3f,
    VMEXIT_NMI = 0x61,
    VMEXIT_IDTR_WRITE = 0x6a,
    VMEXIT_TR_WRITE = 0x6d,
    VMEXIT_RDPMC = 0x6f,
    VMEXIT_RSM = 0x73,
    VMEXIT_INVD = 0x76,
    VMEXIT_INVLPGA = 0x7a,
    VMEXIT_IOIO = 0x7b,
    VMEXIT_MSR = 0x7c,
    VMEXIT_SHUTDOWN = 0x7f,
    VMEXIT_VMRUN = 0x80,
    VMEXIT_SKINIT = 0x86,
    VMEXIT_WBINVD = 0x89,
    VMEXIT_MONITOR = 0x8a,
    VMEXIT_MWAIT_CONDITIONAL = 0x8c,
    VMEXIT_XSETBV = 0x8d,
    VMEXIT_INTERCEPTS = 0xa0,
    VMEXIT_NPF = 0x400,
};

struct vmcb_segment {
    uint16_t selector;
    uint16_t attributes;
    uint32_t limit;
    uint64_t base;
};

struct vmcb {
    uint32_t intercepts[VMEXIT_INTERCEPTS / 32];
    uint8_t unused_014[0x040 - 0x014];
    uint64_t iopm_base, msrpm_base, tsc_offset;
    uint32_t asid, tlb_control;
    uint64_t virtual_interrupt, interrupt_shadow;
    int32_t exit_code, exit_code_high; /* KVM leaves the upper half of a negative code 0 */
    uint64_t exit_info1, exit_info2, exit_int_info, nested_paging;
    uint8_t unused_098[0x0a8 - 0x098];
    uint64_t event_inject, nested_cr3;
    uint8_t unused_0b8[0x400 - 0x0b8];

    struct vmcb_segment es, cs, ss, ds, fs, gs, gdtr, ldtr, idtr, tr;
    uint8_t unused_4a0[0x4cb - 0x4a0];
    uint8_t cpl;
    uint64_t efer;
    uint8_t unused_4d8[0x548 - 0x4d8];
    uint64_t cr4, cr3, cr0, dr7, dr6, rflags, rip;
    uint8_t unused_580[0x5d8 - 0x580];
    uint64_t rsp;
    uint8_t unused_5e0[0x5f8 - 0x5e0];
    uint64_t rax;
    uint8_t unused_600[0x668 - 0x600];
    uint64_t g_pat;
};

_Static_assert(offsetof(struct vmcb, exit_code) == 0x070 && offsetof(struct vmcb, efer) == 0x4d0 &&
                   offsetof(struct vmcb, g_pat) == 0x668,
               "the offsets of appendix B");
