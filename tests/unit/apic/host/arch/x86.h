/* On the host, the test answers CPUID and holds the MSRs. */
#pragma once

#include_next <arch/x86.h>

struct cpuid host_cpuid(uint32_t leaf);
uint64_t host_rdmsr(uint32_t msr);
void host_wrmsr(uint32_t msr, uint64_t value);

#define cpuid(leaf) host_cpuid(leaf)
#define rdmsr(msr) host_rdmsr(msr)
#define wrmsr(msr, value) host_wrmsr(msr, value)
