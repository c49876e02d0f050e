#include <arch/clock.h>
#include <arch/cpu.h>
#include <exits.h>
#include <mm/page_table.h>
#include <place/boot_check.h>

#define DENY_KEY_0 1
#define NO_TRAP UINT64_MAX
#define WATCHDOG_ROUNDS 1000 /* of 1 ms: a host that stalls the machine uses up only one */

/* arch/probe.S. Each gives the top word of the trap's frame, or NO_TRAP. */
uint64_t probe_read(const void *address, uint32_t pkru);
uint64_t probe_spin(uint64_t rounds, uint64_t ticks_per_round);
uint64_t probe_into(void), probe_aam(void), probe_salc(void);
extern const char probe_trap[];

/* Gives where the gate led before. */
static uintptr_t redirect(size_t vector, uintptr_t code)
{
    uint64_t *gate = &kernel_idt[2 * vector];
    uintptr_t before = (gate[0] & 0xffff) | gate[0] >> 48 << 16 | gate[1] << 32;

    gate[0] = (gate[0] & 0x0000ffffffff0000) | (code & 0xffff) | code >> 16 << 48;
    gate[1] = code >> 32;
    return before;
}

/* The value of `probe` while the vector leads to probe_trap. Domains could read what that leaves.
 */
#define TRAPPING(vector, probe)                                             \
    ({                                                                      \
        uintptr_t stub = redirect(vector, (uintptr_t)probe_trap);           \
        uint64_t result = (probe);                                          \
        redirect(vector, stub);                                             \
        memset(&this_trap_stack->frame, 0, sizeof(this_trap_stack->frame)); \
        write_cr(2, 0);                                                     \
        result;                                                             \
    })

bool check_keys_enforced(void)
{
    return TRAPPING(VECTOR_PAGE_FAULT, probe_read(&clock, DENY_KEY_0)) ==
           (FAULT_PRESENT | FAULT_KEY);
}

bool check_monitor_hidden(const void *address)
{
    return TRAPPING(REFUSAL_VECTOR, probe_read(address, 0)) == REFUSAL_ERROR(EXIT_MEMORY);
}

bool check_watchdog_fires(void)
{
    uint64_t ticks = (NS_PER_MS << 32) / clock.ns_per_tick_q32;

    return TRAPPING(VECTOR_WATCHDOG, probe_spin(WATCHDOG_ROUNDS, ticks)) != NO_TRAP;
}

bool check_doubted_opcodes_fault(void)
{
    return TRAPPING(VECTOR_INVALID_OPCODE,
                    probe_into() != NO_TRAP && probe_aam() != NO_TRAP && probe_salc() != NO_TRAP);
}

/* Caches FIXED_OUT under `tag`, changes it from another tag, and comes back as `keep` says. */
static bool sees_change(uint64_t tag, uint64_t keep)
{
    volatile uint64_t *entry = (uint64_t *)FIXED_OUT_TABLE, *seen = (uint64_t *)FIXED_OUT;
    uint64_t root = physical_of(this_cpu->root);

    *entry = image_physical(gdt) | PTE_LEAF | PTE_NO_EXECUTE;
    boot_load_root(root | tag);
    bool is_right = *seen == gdt[0];
    boot_load_root(root | !tag);
    *entry = image_physical(kernel_idt) | PTE_LEAF | PTE_NO_EXECUTE;
    boot_load_root(root | tag | keep);
    if (keep)
        tlb_forget_out_page();
    is_right &= *seen == kernel_idt[0];
    *entry = 0;
    boot_load_root(root);
    return is_right;
}

bool check_stale_entries_go(void)
{
    return sees_change(1, 0) && sees_change(KERNEL_TAG, 0) && sees_change(KERNEL_TAG, CR3_KEEP_TLB);
}
