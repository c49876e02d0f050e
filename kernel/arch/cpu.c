/* Descriptor tables, control registers and the boot-time patching of the entry code. */
#include <arch/cpu.h>
#include <arch/power.h>
#include <gate.h>
#include <lib/options.h>

#define CPUID_1_ECX_PCID (1u << 17)
#define CPUID_1_ECX_RDRAND (1u << 30)
#define CPUID_1_ECX_AVX (1u << 28)
#define CPUID_7_EBX_FSGSBASE (1u << 0)
#define CPUID_7_ECX_PKU (1u << 3)

#define WORDS_PER_PAGE (PAGE_BYTES / sizeof(uint64_t))
#define TYPE_TSS 0x89ul
#define TYPE_INTERRUPT_GATE 0x8eul
#define DPL_3 0x60ul

/*
 * No 16-bit or 32-bit code, LDT or call gate: they would let a domain run bytes in a mode that the
 * scanner has not read them in. The accessed bits are set because the table is mapped read-only.
 */
PAGE_ALIGNED uint64_t gdt[WORDS_PER_PAGE] = {
    [SELECTOR_KERNEL_CODE / 8] = 0x00af9b000000ffff,
    [SELECTOR_KERNEL_DATA / 8] = 0x00cf93000000ffff,
    [SELECTOR_USER_DATA / 8] = 0x00cff3000000ffff,
    [SELECTOR_USER_CODE / 8] = 0x00affb000000ffff,
};
PAGE_ALIGNED uint64_t kernel_idt[WORDS_PER_PAGE];
PAGE_ALIGNED uint64_t user_idt[WORDS_PER_PAGE];

/* Alone in its page, which every domain can read. */
__attribute__((section(".own_page"))) struct tss kernel_tss = {
    .ist[1] = FIXED_TRAP_STACK + PAGE_BYTES,
    .io_map = sizeof(struct tss),
};

extern const char kernel_root_vectors[], in_page[], in_syscall[];
extern const struct patch_site {
    uint8_t *end; /* NULL ends the table */
    uint64_t patch;
} patch_sites[];

struct cpu *cpus[MAX_CPUS];
uint32_t cpu_count;
bool tlb_is_tagged;
uint32_t cpu_offers;

void enable_avx(void); /* arch/probe.S */

static bool has_keys(void)
{
    return cpuid(0).eax >= 7 && (cpuid(7).ecx & CPUID_7_ECX_PKU);
}

const char *cpu_why_no_domains(void)
{
    uint64_t token;

    if (!has_keys())
        return "this CPU has no protection keys (PKU)";
    if (!(cpuid(1).ecx & CPUID_1_ECX_RDRAND) || !gate_draw_token(&token))
        return "this CPU has no working RDRAND to draw tokens from";
    return NULL;
}

void cpu_patch_entry_code(bool uses_keys)
{
    uint64_t tokens[PATCH_RDPKRU] = {0};

    for (size_t i = 0; !cpu_why_no_domains() && i < ARRAY_LENGTH(tokens); i++)
        assert(gate_draw_token(&tokens[i]));
    for (const struct patch_site *site = patch_sites; site->end; site++) {
        if (site->patch < ARRAY_LENGTH(tokens))
            memcpy(site->end - sizeof(*tokens), &tokens[site->patch], sizeof(*tokens));
        else if (!uses_keys || !has_keys()) /* xor %eax, %eax; nop, or else three NOPs */
            memcpy(site->end - 3, site->patch == PATCH_RDPKRU ? "\x31\xc0\x90" : "\x90\x90\x90", 3);
    }
}

/* Ring 0 to ring 0 switches no stack unless the gate names one, so every gate does. */
static void fill_idt(uint64_t *idt, uintptr_t stub)
{
    for (size_t vector = 0; vector < VECTOR_COUNT; vector++, stub += VECTOR_STUB_BYTES) {
        uint64_t type = TYPE_INTERRUPT_GATE | (vector == VECTOR_BREAKPOINT ? DPL_3 : 0);
        idt[2 * vector] = (stub & 0xffff) | SELECTOR_KERNEL_CODE << 16 | 1ul << 32 | type << 40 |
                          (stub >> 16 & 0xffff) << 48;
        idt[2 * vector + 1] = stub >> 32;
    }
}

void cpu_describe(uint32_t number, struct entry_page *entry)
{
    uintptr_t tss = FIXED_BLOCKS + (uintptr_t)number * BLOCK_BYTES + BLOCK_ENTRY;
    uint64_t *descriptor = &gdt[SELECTOR_FIRST_TSS / 8 + 2 * number];

    descriptor[0] = (sizeof(struct tss) - 1) | (tss & 0xffffff) << 16 | TYPE_TSS << 40 |
                    (tss >> 24 & 0xff) << 56;
    descriptor[1] = tss >> 32;
    entry->tss = (struct tss){.ist[1] = tss + PAGE_BYTES, .io_map = sizeof(struct tss)};
    if (number == 0) {
        fill_idt(kernel_idt, (uintptr_t)kernel_root_vectors);
        fill_idt(user_idt, FIXED_BLOCKS + BLOCK_IN);
    }
}

struct table_register {
    uint16_t limit;
    uintptr_t base;
} __attribute__((packed));

static void load_tables(void)
{
    struct table_register writable = {SELECTOR_FIRST_TSS + 16 * MAX_CPUS - 1, (uintptr_t)gdt};
    struct table_register fixed = {writable.limit, FIXED_GDT};
    struct table_register idt = {16 * VECTOR_COUNT - 1, FIXED_IDT};
    uint16_t tss = (uint16_t)(SELECTOR_FIRST_TSS + 16 * this_cpu->number);

    /* LTR marks its descriptor busy, which it could not through the read-only mapping. */
    __asm__ volatile("lgdt %0; ltr %w1; lgdt %2; lidt %3; lldt %w4"
                     :
                     : "m"(writable), "r"(tss), "m"(fixed), "m"(idt), "r"(0)
                     : "memory");
}

/*
 * A hypervisor that has missed the XSETBV takes it back at the next VM exit, and XSAVE would then
 * leave out the SSE registers. KVM inside QEMU's emulator does so. CPUID is such an exit.
 */
static bool avx_stays_enabled(void)
{
    uint32_t enabled;

    enable_avx();
    cpuid(0);
    __asm__ volatile("xgetbv" : "=a"(enabled) : "c"(0) : "rdx");
    return enabled == XCR0_X87_SSE_AVX;
}

void cpu_start(void)
{
    bool has_avx = cpuid(1).ecx & CPUID_1_ECX_AVX;
    bool has_bases = cpuid(0).eax >= 7 && (cpuid(7).ebx & CPUID_7_EBX_FSGSBASE);

    load_tables();
    write_cr(4,
             CR4_PAE | CR4_OSFXSR | CR4_OSXMMEXCPT | (has_keys() ? CR4_PKE : 0) |
                 (has_avx ? CR4_OSXSAVE : 0) | (has_bases ? CR4_FSGSBASE : 0) |
                 (cpuid(1).ecx & CPUID_1_ECX_PCID && !boot_option_is("pcid=off") ? CR4_PCIDE : 0));
    has_avx = has_avx && avx_stays_enabled();
    cpu_offers = USES_EVERYTHING & ~(has_avx ? 0u : USES_AVX) & ~(has_bases ? 0u : USES_FS);

    /* In ring 0, SYSCALL reaches a page that is not mapped, and SYSENTER raises #GP or #UD. */
    wrmsr(MSR_STAR,
          (uint64_t)(SELECTOR_USER_DATA - 8) << 48 | (uint64_t)SELECTOR_KERNEL_CODE << 32);
    wrmsr(MSR_LSTAR, this_cpu->block + BLOCK_IN + (uintptr_t)(in_syscall - in_page));
    wrmsr(MSR_CSTAR, 0);
    wrmsr(MSR_FMASK, (uint32_t)~RFLAGS_ONE & 0x3fffff);
    wrmsr(MSR_SYSENTER_CS, 0);
}
