#include "bare.h"
#include "hardware.h"

#define COM1 0x3f8
#define COM2 0x2f8
#define LINE_CONTROL 3
#define EIGHT_BITS 3
#define LINE_STATUS 5
#define TRANSMITTER_EMPTY 0x20
#define DEBUG_EXIT 0xf4
#define DIVIDE_ERROR 0
#define NMI 2
#define UNDEFINED_OPCODE 6
#define PAGE_FAULT 14
#define MSR_APIC_BASE 0x1b
#define APIC_X2 0xc00
#define MSR_APIC_SPURIOUS 0x80f
#define APIC_ON 0x1ff
#define CPUID_VMX (1u << 5)

uint32_t tss[26];
int64_t undefined_at;
static uint64_t idt[2 * (PAGE_FAULT + 1)];
static uint64_t trap_stack[64];
static uint16_t port = COM1;

void print(const char *text)
{
    for (; *text; text++) {
        while (!(port_in(port + LINE_STATUS, 1, 0) & TRANSMITTER_EMPTY))
            continue;
        port_out(port, 1, (uint8_t)*text);
    }
}

void print_number(int64_t number)
{
    char digits[24], *at = digits + sizeof(digits);
    uint64_t rest = (uint64_t)(number < 0 ? -number : number);

    *--at = 0;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    print(number < 0 ? " -" : " ");
    print(at);
}

/* An interrupt gate on the first of the TSS's own stacks. */
static void set_gate(uint64_t vector, routine *handler)
{
    uint64_t at = (uint64_t)handler;

    idt[2 * vector] = (at & 0xffff) | KERNEL_CODE << 16 | 0x8e01ul << 32 | at >> 16 << 48;
}

static void set_up_traps(void)
{
    struct table_register table = {sizeof(idt) - 1, (uint64_t)idt};

    tss[9] = (uint32_t)(uint64_t)(trap_stack + 64);
    gdt[TASK / 8] = (sizeof(tss) - 1) | (uint64_t)tss << 16 | 0x89ul << 40;
    set_gate(DIVIDE_ERROR, broken_handler);
    set_gate(NMI, broken_handler);
    set_gate(UNDEFINED_OPCODE, on_undefined);
    set_gate(PAGE_FAULT, on_page_fault);
    __asm__ volatile("lidt %0; ltr %w1" : : "m"(table), "r"(TASK) : "memory");
}

/* Prints how far the clock moves over the code, which may count with rcx and store at rdi. */
#define TIME(name, count, code)                                                      \
    do {                                                                             \
        uint64_t ticks, left = count;                                                \
        void *room = trap_stack;                                                     \
        __asm__ volatile("rdtsc; mov %%eax, %%esi;" code "; rdtsc; sub %%esi, %%eax" \
                         : "=a"(ticks), "+c"(left), "+D"(room)                       \
                         :                                                           \
                         : "rdx", "rsi", "memory", "cc");                            \
        print("clock " name);                                                        \
        print_number((int64_t)ticks);                                                \
        print("\n");                                                                 \
    } while (0)

static void try_clock(void)
{
    TIME("nothing", 0, "nop");
    TIME("straight", 0, "nop; nop; nop; nop; nop; nop");
    TIME("loop", 1000, "nop; 1: dec %%ecx; jnz 1b");
    TIME("fill", 300, "nop; rep stosb");
}

/* Prints how far from the broken handler its fault is said to be. */
static void try_handler(const char *name, routine *cause)
{
    attempt(0, cause, 0, 0);
    print("handler ");
    print(name);
    print_number(undefined_at - (int64_t)broken_handler);
    print("\n");
}

_Noreturn void bare_main(void)
{
    port_out(COM1 + LINE_CONTROL, 1, EIGHT_BITS);
    port_out(COM2 + LINE_CONTROL, 1, EIGHT_BITS);
    set_up_traps();
    try_keys();
    try_clock();
    if (cpuid(1, 0).ecx & CPUID_VMX) {
        wrmsr(MSR_APIC_BASE, rdmsr(MSR_APIC_BASE) | APIC_X2);
        wrmsr(MSR_APIC_SPURIOUS, APIC_ON);
        try_handler("exception", cause_exception);
        try_handler("nmi", cause_nmi);
        try_vmx(); /* last, since an exit from its guest loses the descriptor tables */
    }
    port = COM2;
    print("chcore: power off, status 0\n");
    port_out(DEBUG_EXIT, 1, 0);
    for (;;)
        __asm__ volatile("hlt");
}
