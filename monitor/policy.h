/* What to do about an exit. This touches no hardware, so it is tested on the host. */
#pragma once

#include "monitor.h"

#define PREEMPT_AFTER_TICKS 2
#define PATIENCE_TICKS 25 /* where an honest thread could also be, so only being stuck counts */
#define KEY_COUNT 16

/* An exit, as either back end describes it. */
struct exit {
    enum exit_reason reason;
    uint64_t rip;
    uint64_t next_rip; /* for an instruction that the monitor may run for the guest */
    uint32_t msr;      /* for RDMSR and WRMSR */
    uint32_t pkru;
    uint8_t ring;
    bool interrupts_off;
    bool was_delivering; /* an interrupt or exception, which the back end will deliver again */
    struct {
        uint16_t number;
        uint8_t bytes;
        bool is_input;
    } port;
};

enum verdict {
    VERDICT_RESUME,
    VERDICT_PORT_IO, /* do it for the guest */
    VERDICT_CPUID,   /* likewise */
    VERDICT_MSR,     /* likewise */
    VERDICT_PREEMPT, /* interrupt it, whatever IF says */
    VERDICT_REFUSE,  /* hand the kernel a fault */
    VERDICT_RESCUE,  /* likewise, from the CPU state of the launch: the guest's is lost */
    VERDICT_STOP,    /* not even that got through */
};

/* One CPU's. All but `kernel` starts as zero. */
struct policy {
    struct monitor_cpu kernel;
    uint64_t entries; /* what follows has happened since the kernel's count became this */
    uint32_t ticks;
    uint8_t ticks_in_entry[KEY_COUNT];
    bool was_rescued;
};

/* Also counts the exit. */
enum verdict policy_judge(struct policy *policy, const struct monitor_rules *rules,
                          const struct exit *exit);
