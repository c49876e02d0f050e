#include "life.h"

#include <arch/clock.h>
#include <arch/power.h>

#include "deeds.h"

struct holdings {
    uint64_t free_bytes;
    size_t charged[RANK_COUNT][RESOURCE_COUNT];
};

static struct holdings holdings(void)
{
    struct holdings now;
    struct system_info info;

    frames_describe(&info);
    now.free_bytes = info.free_bytes;
    for (size_t rank = 0; rank < RANK_COUNT; rank++)
        memcpy(now.charged[rank], rank_accounts[rank].used, sizeof(now.charged[rank]));
    return now;
}

/* Every frame in use has been charged for, and nothing has been promised that is not there. */
static void check_accounts(uint64_t free_at_boot, size_t charged_at_boot)
{
    struct holdings now = holdings();
    size_t charged = 0;

    for (size_t rank = 0; rank < RANK_COUNT; rank++) {
        for (size_t resource = 0; resource < RESOURCE_COUNT; resource++)
            assert((long)now.charged[rank][resource] >= 0);
        charged += now.charged[rank][RESOURCE_FRAMES] + now.charged[rank][RESOURCE_PROMISED];
    }
    assert(charged <= capacities[RESOURCE_FRAMES]);
    assert((free_at_boot - now.free_bytes) / PAGE_BYTES <= charged - charged_at_boot);
}

static void await_manager(const struct thread *manager)
{
    while (this_cpu->thread != manager)
        machine_tick(NS_PER_MS);
}

static void end_the_others(const struct thread *manager)
{
    const struct capability *slots = manager->home->caps.slots;

    for (cap_t cap = CAP_SELF_VMSPACE + 1; cap < MAX_CAPS; cap++) {
        await_manager(manager);
        if (slots[cap].object && slots[cap].object->type == &cap_group_type)
            machine_syscall(SYS_cap_group_kill, (uint64_t)cap, 1, 0, 0);
        await_manager(manager);
        machine_syscall(SYS_cap_close, (uint64_t)cap, 0, 0, 0);
    }
    /* Threads of dead clients that are still in the manager finish their calls. */
    while (thread_index_limit > 1 || chores_are_pending()) {
        if (this_cpu->thread && this_cpu->thread != manager)
            return_from_call();
        machine_tick(NS_PER_MS);
    }
}

bool live_once(uint64_t seed, size_t memory_bytes, bool has_vmfunc, unsigned deeds)
{
    machine_boot(memory_bytes, has_vmfunc);
    const struct thread *manager = this_cpu->thread;
    assert(scratch_page());
    assert(!machine_syscall(SYS_ipc_register_server, manager->home->base + SLOT_IMAGE, 0, 0, 0));
    const struct holdings before = holdings();
    const size_t *own = before.charged[RANK_MANAGER];

    deeds_seed = seed;
    for (unsigned i = 0; i < deeds; i++) {
        if (this_cpu->thread && draw(6))
            do_random_deed();
        else
            machine_tick(NS_PER_MS);
        check_accounts(before.free_bytes, own[RESOURCE_FRAMES] + own[RESOURCE_PROMISED]);
    }
    assert(tally.started && tally.connected && tally.called && tally.migrated && tally.scribbled &&
           tally.refused && tally.shared && (tally.bridged || !has_vmfunc));
    /* A machine that is always short refuses most forks and memory domains. */
    assert(memory_bytes < LARGEST_MEMORY || (tally.forked && tally.in_domain && tally.mixed));

    end_the_others(manager);
    struct holdings after = holdings();
    if (memcmp(&before, &after, sizeof(after)) != 0)
        panic("%ld bytes have not come back, or an account is not as it was",
              (long)(before.free_bytes - after.free_bytes));
    return tally.unshared;
}
