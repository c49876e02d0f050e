/*
 * The assembly that enters and leaves the kernel. The ways in are the only functions that this
 * folder leaves for higher ones to define: the CPU, not a caller, decides when they run.
 */
#pragma once

#include <arch/cpu.h>

/*
 * Starts a handler or ends a call, in `ring3`, a `domain`, or `keyed_ring3` with the entry page's
 * PKRU. `to` is a root table or a domain's way out of the kernel. `a` arrives in rax and rdi, and
 * the other words in rsi, r8 and r9. Each value goes straight to the register that it is wanted in.
 */
#define exit_call(routine, to, rip, rsp, a, b, c, d)                                        \
    do {                                                                                    \
        register uint64_t r8_ __asm__("r8") = (c), r9_ __asm__("r9") = (d);                 \
        __asm__ volatile("mov %0, %%rsp; jmp exit_call_to_" #routine                        \
                         :                                                                  \
                         : "rm"(rsp), "a"(to), "c"(rip), "D"(a), "S"(b), "r"(r8_), "r"(r9_) \
                         : "memory");                                                       \
        __builtin_unreachable();                                                            \
    } while (0)

/*
 * Two steps on the way out, which name the few registers that they change so that the words stay in
 * theirs. The first leaves the outbound page mapped, so an exit to ring 3 must follow.
 */
#define exit_change_view(view)                            \
    __asm__ volatile("mov %0, %%ecx; call change_view_to" \
                     :                                    \
                     : "r"(view)                          \
                     : "rax", "rcx", "rdx", "r10", "memory")
#define exit_forget_out_page() __asm__ volatile("call tlb_forget_out_page" : : : "rax", "memory")

/* These restore a whole frame, which the caller has made safe. */
_Noreturn void exit_frame_to_ring3(uint64_t root); /* the entry page's frame and PKRU */
_Noreturn void exit_frame_to_domain(const struct trap_frame *frame, uint32_t pkru);
_Noreturn void cpu_idle(void);

/* Ways in: the assembly calls these on the kernel's stack, with the kernel's key. */
_Noreturn void syscall_from_ring3(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number,
                                  uint64_t c, uint64_t d);
_Noreturn void syscall_from_ring3_carefully(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number,
                                            uint64_t c, uint64_t d);
_Noreturn void syscall_from_domain(uint64_t a, uint64_t b, uintptr_t rsp, uint64_t number,
                                   uint64_t c, uint64_t d);
_Noreturn void trap_from_ring3(void);
_Noreturn void trap_from_ring0(struct trap_frame *frame, uint32_t pkru);

/* Where a domain's syscall gate jumps. */
extern const char domain_syscall_entry[];
