/* The loop that root mode never leaves: run the guest, ask the policy, carry its verdict out. */
#include "backend.h"

#define UART_LSR 5
#define LSR_EMPTY 0x20

void monitor_stop(void)
{
    uint16_t port = machine.config.log_port;

    for (const char *text = "chcore: panic: the monitor cannot go on\n"; *text; text++) {
        while (!(port_in(port + UART_LSR, 1, 0) & LSR_EMPTY))
            continue;
        port_out(port, 1, (uint8_t)*text);
    }
    for (;;)
        __asm__ volatile("hlt");
}

static void do_port_io(struct registers *registers, const struct exit *exit)
{
    if (exit->port.is_input)
        registers->rax = port_in(exit->port.number, exit->port.bytes, registers->rax);
    else
        port_out(exit->port.number, exit->port.bytes, (uint32_t)registers->rax);
}

static void do_cpuid(struct registers *registers)
{
    struct cpuid answer = cpuid((uint32_t)registers->rax, (uint32_t)registers->rcx);

    registers->rax = answer.eax;
    registers->rbx = answer.ebx;
    registers->rcx = answer.ecx;
    registers->rdx = answer.edx;
}

static void do_msr(struct registers *registers, const struct exit *exit)
{
    if (exit->reason == EXIT_WRMSR) {
        wrmsr(exit->msr, registers->rdx << 32 | (uint32_t)registers->rax);
        return;
    }
    uint64_t value = rdmsr(exit->msr);
    registers->rax = (uint32_t)value;
    registers->rdx = value >> 32;
}

static void carry_out(struct vcpu *vcpu, const struct exit *exit, enum verdict verdict)
{
    const struct backend *backend = machine.backend;

    switch (verdict) {
    case VERDICT_RESUME:
        break;
    case VERDICT_PORT_IO:
        do_port_io(&vcpu->registers, exit);
        backend->skip_to(vcpu, exit->next_rip);
        break;
    case VERDICT_CPUID:
        do_cpuid(&vcpu->registers);
        backend->skip_to(vcpu, exit->next_rip);
        break;
    case VERDICT_MSR:
        do_msr(&vcpu->registers, exit);
        backend->skip_to(vcpu, exit->next_rip);
        break;
    case VERDICT_PREEMPT:
        backend->inject(vcpu, EVENT_VALID | EVENT_INTERRUPT | machine.config.preempt_vector, 0);
        break;
    case VERDICT_RESCUE:
        backend->reset(vcpu, exit->rip);
        __attribute__((fallthrough));
    case VERDICT_REFUSE:
        backend->inject(vcpu, EVENT_VALID | EVENT_EXCEPTION | EVENT_HAS_ERROR | REFUSAL_VECTOR,
                        REFUSAL_ERROR(exit->reason));
        break;
    case VERDICT_STOP:
        monitor_stop();
    }
}

struct monitor_failure run_guest(struct vcpu *vcpu)
{
    for (;; vcpu->has_run = true) {
        struct exit exit = {0};
        struct monitor_failure failure = machine.backend->run(vcpu, &exit);

        if (failure.what && !vcpu->has_run)
            return failure;
        if (failure.what) /* the guest has got into a state that the CPU will not enter again */
            exit.reason = EXIT_TRIPLE_FAULT;
        exit.pkru = rdpkru();
        exit.msr = (uint32_t)vcpu->registers.rcx;
        carry_out(vcpu, &exit, policy_judge(&vcpu->policy, &machine.config.rules, &exit));
    }
}
