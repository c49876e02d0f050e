/*
 * The assembly that enters and leaves the kernel. The ways in are the only functions that this
 * folder leaves for higher ones to define: the CPU, not a caller, decides when they run.
 */
#pragma once

#include <arch/cpu.h>

/*
 * Ways out. The first two start a handler or end a call: `a` arrives in rax and rdi, and the other
 * words in rsi, r8 and r9. They take the root table or the gate from cpu.exit_to. The others
 * restore a whole frame, which the caller has made safe.
 */
_Noreturn void exit_call_to_ring3(uint64_t a, uint64_t b, uintptr_t rsp, uintptr_t rip, uint64_t c,
                                  uint64_t d);
_Noreturn void exit_call_to_domain(uint64_t a, uint64_t b, uintptr_t rsp, uintptr_t rip, uint64_t c,
                                   uint64_t d);
_Noreturn void exit_frame_to_ring3(void); /* the entry page's frame and PKRU */
_Noreturn void exit_frame_to_domain(const struct trap_frame *frame, uint32_t pkru);
_Noreturn void cpu_idle(void);

/* Ways in: the assembly calls these on the kernel's stack, with the kernel's key. */
_Noreturn void syscall_from_ring3(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number,
                                  uint64_t c, uint64_t d);
_Noreturn void syscall_from_ring3_with_keys(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number,
                                            uint64_t c, uint64_t d);
_Noreturn void syscall_from_domain(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number,
                                   uint64_t c, uint64_t d);
_Noreturn void reply_from_domain(uint64_t result, uint64_t endpoint, uintptr_t rsp, uint64_t slot);
_Noreturn void trap_from_ring3(void);
_Noreturn void trap_from_ring0(struct trap_frame *frame, uint32_t pkru);

/* Where a domain's syscall gate and its reply gates jump. */
extern const char domain_syscall_entry[], domain_reply_entry[];
