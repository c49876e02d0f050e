/* The processor's registers and instructions, by the manuals' names. Assembly includes this. */
#pragma once

#define CR0_PE 0x00000001
#define CR0_MP 0x00000002
#define CR0_ET 0x00000010
#define CR0_NE 0x00000020
#define CR0_WP 0x00010000
#define CR0_PG 0x80000000

#define CR4_PAE 0x00000020
#define CR4_PGE 0x00000080
#define CR4_OSFXSR 0x00000200
#define CR4_OSXMMEXCPT 0x00000400
#define CR4_FSGSBASE 0x00010000
#define CR4_PCIDE 0x00020000
#define CR4_OSXSAVE 0x00040000
#define CR4_SMEP 0x00100000
#define CR4_SMAP 0x00200000
#define CR4_PKE 0x00400000

#define XCR0_X87_SSE_AVX 7 /* never PKRU's bit, or XRSTOR could load any key */

#define MSR_APIC_BASE 0x1b
#define MSR_SYSENTER_CS 0x174
#define MSR_EFER 0xc0000080
#define MSR_STAR 0xc0000081
#define MSR_LSTAR 0xc0000082
#define MSR_CSTAR 0xc0000083
#define MSR_FMASK 0xc0000084

#define EFER_SCE 0x001
#define EFER_LME 0x100
#define EFER_NXE 0x800

#define CR0_AT_BOOT (CR0_PG | CR0_WP | CR0_NE | CR0_ET | CR0_MP | CR0_PE)
#define EFER_AT_BOOT (EFER_SCE | EFER_LME | EFER_NXE)

#define RFLAGS_ONE 0x00002
#define RFLAGS_TF 0x00100
#define RFLAGS_IF 0x00200
#define RFLAGS_HARMLESS 0x200cd5 /* CF, PF, AF, ZF, SF, DF, OF and ID */

#define FAULT_PRESENT 0x01
#define FAULT_WRITE 0x02
#define FAULT_FETCH 0x10
#define FAULT_KEY 0x20

#ifndef __ASSEMBLER__

#include <lib/base.h>

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

static inline struct cpuid cpuid(uint32_t leaf)
{
    struct cpuid out;
    __asm__ volatile("cpuid"
                     : "=a"(out.eax), "=b"(out.ebx), "=c"(out.ecx), "=d"(out.edx)
                     : "a"(leaf), "c"(0));
    return out;
}

static inline uint64_t rdtsc(void)
{
    return __builtin_ia32_rdtsc();
}

static inline void cpu_relax(void)
{
    __asm__ volatile("pause" : : : "memory");
}

static inline uint64_t rdmsr(uint32_t msr)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(msr));
    return (uint64_t)high << 32 | low;
}

static inline void wrmsr(uint32_t msr, uint64_t value)
{
    __asm__ volatile("wrmsr" : : "c"(msr), "a"((uint32_t)value), "d"((uint32_t)(value >> 32)));
}

#define read_cr(number)                                             \
    ({                                                              \
        uint64_t value_;                                            \
        __asm__ volatile("mov %%cr" #number ", %0" : "=r"(value_)); \
        value_;                                                     \
    })
#define write_cr(number, value) \
    __asm__ volatile("mov %0, %%cr" #number : : "r"((uint64_t)(value)) : "memory")

static inline bool is_canonical(uint64_t address)
{
    return (uint64_t)((int64_t)(address << 16) >> 16) == address;
}

/* These are out of line, in port.S, so that the kernel has one site for each instruction. */
uint8_t inb(uint16_t port);
uint32_t inl(uint16_t port);
void outb(uint16_t port, uint8_t value);
void outw(uint16_t port, uint16_t value);
uint32_t x2apic_read(uint32_t msr);
void x2apic_write(uint32_t msr, uint64_t value);

#endif
