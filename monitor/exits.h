/* Why a guest left: the same reasons for both back ends. */
#pragma once

/* EXIT(constant, its name among the counts, what a crash report calls it) */
#define EXIT_REASONS(EXIT)                                               \
    EXIT(EXIT_WATCHDOG, "watchdog", "the watchdog")                      \
    EXIT(EXIT_PORT_IO, "port_io", "port I/O")                            \
    EXIT(EXIT_CPUID, "cpuid", "CPUID")                                   \
    EXIT(EXIT_RDMSR, "rdmsr", "RDMSR")                                   \
    EXIT(EXIT_WRMSR, "wrmsr", "WRMSR")                                   \
    EXIT(EXIT_CONTROL, "control_register", "a control register access")  \
    EXIT(EXIT_DEBUG, "debug_register", "a debug register access")        \
    EXIT(EXIT_TABLE, "descriptor_table", "a descriptor table load")      \
    EXIT(EXIT_CACHE, "cache", "INVD or WBINVD")                          \
    EXIT(EXIT_RDPMC, "rdpmc", "RDPMC")                                   \
    EXIT(EXIT_MWAIT, "mwait", "MONITOR or MWAIT")                        \
    EXIT(EXIT_VIRTUAL, "virtualization", "a virtualization instruction") \
    EXIT(EXIT_MEMORY, "memory", "an access to its memory")               \
    EXIT(EXIT_TRIPLE_FAULT, "triple_fault", "a triple fault")            \
    EXIT(EXIT_OTHER, "other", "a privileged instruction")

#define EXIT_CONSTANT(constant, name, deed) constant,

enum exit_reason {
    EXIT_REASONS(EXIT_CONSTANT) EXIT_REASON_COUNT
};

/*
 * A refusal arrives as #GP with this error code. It names an IDT entry above 255, so no CPU makes
 * it, and it has bit 15 clear, as older VMX requires.
 */
#define REFUSAL_VECTOR 13
#define REFUSAL_ERROR(reason) (0x4002u | (unsigned)(reason) << 3)
