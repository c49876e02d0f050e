#include "memory_domains.h"

#include <arch/power.h>
#include <object/area.h>
#include <object/epk.h>
#include <object/user_memory.h>

#include "deeds.h"

/* Two keys of each of three groups. The first two groups lie in one slot. */
static const uint32_t domains[] = {0, 1, 15, 16, EPK_DOMAINS - 15, EPK_DOMAINS - 1};

static uint32_t some_domain(void)
{
    return domains[draw(ARRAY_LENGTH(domains))];
}

/* AddressSanitizer stops this at a table or a frame that has been freed. */
static void check_table(const uint64_t *table, int level, uintptr_t base, uint32_t root_number)
{
    for (size_t i = 0; i < TABLE_ENTRIES; i++) {
        uintptr_t address = base + i * level_bytes(level);
        if (!table[i])
            continue;
        if (!entry_is_leaf(table[i], level)) {
            check_table(entry_frame(table[i]), level - 1, address, root_number);
            continue;
        }
        uint32_t domain = epk_domain_at(here()->base, address);
        assert(domain < EPK_DOMAINS && table[i] & PTE_NO_EXECUTE);
        assert(root_number >= EPK_GROUPS || root_number == domain / EPK_KEYS);
        assert(entry_key(table[i]) == domain % EPK_KEYS + 1);
        assert(*(const char *)entry_frame(table[i]) == 0);
    }
}

/* Each shows the process's own slot, and besides that only its domains, under their keys. */
static void check_roots(void)
{
    for (uint32_t number = 0; number < ARRAY_LENGTH(here()->epk->roots); number++) {
        const uint64_t *root = here()->epk->roots[number];
        /* The pool has every group's root table, so only a sample of those is read. */
        if (!root || (number < EPK_GROUPS && !here()->epk->memory[number] && draw(64)))
            continue;
        for (uintptr_t slot = 0; slot <= MAX_PROCESSES; slot++) {
            if (slot == here()->base >> SLOT_SHIFT)
                assert(entry_frame(root[slot]) == here()->vmspace->table);
            else if (root[slot])
                check_table(entry_frame(root[slot]), LEVEL_SLOT, slot << SLOT_SHIFT, number);
        }
    }
}

/* As libc does, but with any group: the kernel believes these words. */
static void begin(uint32_t domain, bool mixes)
{
    struct epk_thread *own = (void *)(own_area() + AREA_EPK);
    uint32_t group = mixes ? EPK_MIXED : (uint32_t)(draw(4) ? domain / EPK_KEYS + 1 : draw(600));
    uint8_t rights = draw(2) ? VM_READ : VM_READ | VM_WRITE;

    copy_out(here(), &own->group, &group, sizeof(group));
    copy_out(here(), &own->held[domain], &rights, sizeof(rights));
}

static void map_and_touch(uint32_t domain)
{
    bool mixes = draw(2);
    size_t size = some_size();
    long address = CALL(epk_map, domain, 0, size, VM_READ | VM_WRITE);

    if (address < 0 || (mixes && draw(3) && CALL(epk_mix) < 0))
        return;
    begin(domain, mixes);
    if (!machine_touch((uintptr_t)address + draw(size)))
        return;
    tally.in_domain++;
    tally.mixed += mixes && here()->epk->roots[EPK_GROUPS + this_cpu->thread->index];
}

static void use_one(uint32_t domain)
{
    uintptr_t start = epk_address(here()->base, domain);

    if (draw(3))
        map_and_touch(domain);
    else if (draw(4))
        CALL(epk_unmap, start + draw(2) * draw(8) * PAGE_BYTES,
             draw(2) ? some_size() : EPK_DOMAIN_BYTES / 2);
    else
        CALL(epk_claim, domain);
}

void use_memory_domains(uintptr_t scratch __attribute__((unused)))
{
    const struct thread *thread = this_cpu->thread;
    const struct cap_group *group = here();

    /* Such a process can neither fork nor move, so most are kept free for that. */
    if (!group->epk && (group->pid % 3 || CALL(epk_start) < 0))
        return;
    for (uint64_t count = 1 + draw(12); count; count--) {
        use_one(some_domain());
        if (this_cpu->thread != thread || here() != group)
            return;
        check_roots();
    }
}
