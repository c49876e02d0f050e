/* Written from the rules and not from the code that builds the tables, so as to check it. */
#include <arch/log.h>
#include <ipc/bridge.h>
#include <place/audit.h>

#define MOST_LOGGED 8

struct audit {
    const struct space *space;
    const struct cpu *cpu; /* whose root table it is, in the kernel's space */
    size_t breaches;
};

static void require(struct audit *audit, bool holds, uintptr_t address, const char *rule)
{
    if (!holds && audit->breaches++ < MOST_LOGGED)
        log_line("audit: at 0x%lx in space %u: %s", address, space_number(audit->space), rule);
}

static bool is_slot_code(const struct cap_group *group, uintptr_t address)
{
    uintptr_t offset = address - group->base;
    const struct endpoint *end = endpoint_of(group, (offset - SLOT_ENTRIES) / ENTRY_STRIDE);
    const struct region *region = vmspace_region(group->vmspace, address);

    return offset == SLOT_SYSCALL || (end && end->entry == address) ||
           (region && (region->flags & VM_EXECUTE) && !region->pmo);
}

static void check_slot_page(struct audit *audit, uintptr_t address, uint64_t entry)
{
    const struct cap_group *group = space_member_at(audit->space, address);
    bool is_code = !(entry & PTE_NO_EXECUTE);

    if (!group || group->place.space != audit->space) {
        require(audit, false, address, "a slot that does not belong here");
        return;
    }
    require(audit, entry & PTE_USER, address, "a supervisor page in a slot");
    require(audit, !is_code || is_slot_code(group, address), address, "code that was not scanned");
    if (group->place.kind->is_keyed) {
        enum forbidden kind;
        bool is_clean = !vmspace_first_found(group->vmspace, group->place.kind->forbids, &kind);
        require(audit, entry_key(entry) == (is_code ? 0 : group->place.key), address,
                "the wrong key");
        require(audit, is_clean && !group->runs_twins, address, "a domain with forbidden code");
    }
}

static void check_kernel_page(struct audit *audit, uintptr_t address, uint64_t entry)
{
    bool is_open_to_read = address == FIXED_IDT || address == FIXED_GDT || address == FIXED_INDEX ||
                           address == audit->cpu->block + BLOCK_ENTRY;
    bool is_text = address >= (uintptr_t)text_start && address < (uintptr_t)text_end;
    bool is_landing =
        address == audit->cpu->block + BLOCK_LANDING || address == FIXED_BLOCKS + BLOCK_LANDING;

    require(audit, entry_key(entry) == 0, address, "a kernel page that is not under key 0");
    require(audit,
            (entry & PTE_USER) || address == FIXED_TRAP_STACK ||
                (is_open_to_read && !(entry & PTE_WRITE)),
            address, "a supervisor page, which any domain can reach");
    require(audit, (entry & PTE_NO_EXECUTE) || is_text || is_landing, address,
            "code that was not scanned");
}

static void check_entry_page(struct audit *audit, uintptr_t address, uint64_t entry)
{
    bool is_for_entry = address == FIXED_IDT || address == FIXED_GDT || address == FIXED_OUT ||
                        address - FIXED_BLOCKS < (uint64_t)cpu_count * BLOCK_BYTES;

    require(audit, is_for_entry, address, "a kernel page that entry does not need");
    require(audit, !(entry & PTE_USER), address, "a kernel page that ring 3 can reach");
}

static void check_page(struct audit *audit, uintptr_t address, uint64_t entry)
{
    require(audit, !(entry & PTE_GLOBAL), address, "a global page");
    require(audit, !(entry & PTE_WRITE) || (entry & PTE_NO_EXECUTE), address, "writable code");
    if (address - BRIDGES < BRIDGES_BYTES)
        require(audit, bridge_is_rightly_mapped(audit->space, address, entry), address,
                "a page of a bridge that is not this space's");
    else if (address < DIRECT_MAP)
        check_slot_page(audit, address, entry);
    else if (audit->cpu)
        check_kernel_page(audit, address, entry);
    else
        check_entry_page(audit, address, entry);
}

static void walk(struct audit *audit, const uint64_t *table, int level, uintptr_t base)
{
    for (size_t i = 0; i < TABLE_ENTRIES; i++) {
        uintptr_t address = (uintptr_t)((int64_t)((base + i * level_bytes(level)) << 16) >> 16);
        if (!(table[i] & PTE_PRESENT))
            continue;
        if (level == LEVEL_ROOT && i == ROOT_SELF_INDEX) {
            require(audit,
                    !audit->cpu && table[i] == (physical_of(table) | PTE_LEAF | PTE_NO_EXECUTE),
                    address, "a root table that ring 3 can reach");
            continue;
        }
        if (entry_is_leaf(table[i], level)) {
            check_page(audit, address, table[i]);
            continue;
        }
        /* Without its User bit, a table would make supervisor pages of everything below it. */
        require(audit, table[i] & PTE_USER, address, "a supervisor table");
        walk(audit, entry_frame(table[i]), level - 1, address);
    }
}

size_t audit_system(void)
{
    const uint64_t must_be_off = CR4_PGE | CR4_SMEP | CR4_SMAP;
    struct audit audit = {.space = KERNEL_SPACE};

    require(&audit, (read_cr(0) & CR0_WP) && !(read_cr(4) & must_be_off), 0, "wrong CR0 or CR4");
    for_each_cpu(cpu) {
        audit.cpu = cpu;
        walk(&audit, cpu->root, LEVEL_ROOT, 0);
    }
    audit.cpu = NULL;
    for (audit.space = spaces; audit.space < spaces + MAX_SPACES; audit.space++)
        if (audit.space->root)
            walk(&audit, audit.space->root, LEVEL_ROOT, 0);
    return audit.breaches;
}
