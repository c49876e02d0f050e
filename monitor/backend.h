/* Between the vendor-neutral code and the two back ends. */
#pragma once

#include "hardware.h"
#include "policy.h"
#include "tables.h"

#define SUCCESS ((struct monitor_failure){NULL, 0})
#define FAILURE(what, code) ((struct monitor_failure){what, code})
#define NO_MEMORY FAILURE("its memory ran out", 0)

/* An event to inject. VMX and SVM agree on these bits; SVM has the error code in the upper half. */
#define EVENT_VALID 0x80000000u
#define EVENT_HAS_ERROR 0x800u
#define EVENT_TYPE 0x700u
#define EVENT_INTERRUPT 0x000u
#define EVENT_EXCEPTION 0x300u
#define EVENT_VECTOR 0xffu

/* In the order that switch.S pushes them. */
struct registers {
    uint64_t rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15;
};

/* What all CPUs share. Nothing but the arena changes after monitor_init. */
struct machine {
    struct monitor_config config;
    const struct backend *backend;
    struct arena arena;
    uint64_t *host_root;
    uint64_t nested_root; /* physical */
    uint64_t *view_list;  /* a page with each view's nested root, or NULL */
    struct table_register gdt, idt;
};

extern struct machine machine;

/* The kernel's CPU at the launch. */
struct launch_state {
    uint64_t rip, rsp, cr0, cr3, cr4;
    struct table_register gdt, idt;
    uint16_t task;
};

struct vcpu {
    struct registers registers;
    struct policy policy;
    struct launch_state launch;
    void *control; /* the VMCB or VMCS; the next page is SVM's host save area or the VMXON region */
    bool has_run;
    struct vcpu *next; /* see pit_watchdog.h */
};

struct backend {
    struct nested_format format;
    /* Once: is everything there that the back end needs? */
    struct monitor_failure (*init)(void);
    /* On each CPU, still in the kernel's address space. `disable` undoes a successful `enable`. */
    struct monitor_failure (*enable)(struct vcpu *vcpu);
    void (*disable)(struct vcpu *vcpu);
    /* Gives the guest the CPU state of the launch, at `rip`. */
    void (*reset)(struct vcpu *vcpu, uint64_t rip);
    /* Runs the guest until it exits, or says why the CPU would not. Fills in all but PKRU. */
    struct monitor_failure (*run)(struct vcpu *vcpu, struct exit *exit);
    void (*skip_to)(struct vcpu *vcpu, uint64_t rip);
    void (*inject)(struct vcpu *vcpu, uint32_t event, uint32_t error);
};

extern const struct backend svm_backend, vmx_backend;

bool vmx_offers_views(void);

/* Returns only if the very first entry fails. */
struct monitor_failure run_guest(struct vcpu *vcpu);

/* monitor_launch, with its caller's registers. The return address follows them. */
struct monitor_failure launch_from(const struct monitor_cpu *cpu, const struct registers *caller);

/* switch.S */
struct monitor_failure run_guest_on(struct vcpu *vcpu, uint64_t root, void *stack_top);
void svm_enter(struct registers *registers, uint64_t vmcb);
bool vmx_enter(struct registers *registers, bool is_launched); /* false: the instruction failed */
void host_nmi(void);
void host_fault(void);

_Noreturn void monitor_stop(void);
