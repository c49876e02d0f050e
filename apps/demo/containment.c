#include "containment.h"

#include <stdio.h>

#include "actor.h"
#include "defences.h"

static bool try_mischief(const struct process_info *victim, const char *what, unsigned needs,
                         enum order order, uint64_t a, uint64_t b)
{
    bool is_shared = victim->placement == PLACEMENT_SHARED;
    enum placement beside = is_shared ? PLACEMENT_IN_SPACE(victim->space) : PLACEMENT_KERNEL;
    const char *missing = is_shared ? NULL : defence_missing(needs);
    struct refusal why;
    struct actor rogue;

    if (missing) {
        printf("   not tried: a server that %s would succeed, since %s\n", what, missing);
        return true;
    }
    if (actor_start(&rogue, "rogue", beside, &why) < 0) {
        fprintf(stderr, "demo: cannot start the rogue: %s\n", why.text);
        return false;
    }
    printf("   a server in %s %s\n", is_shared ? "the shared space" : "ring 0", what);
    bool contained = tell(&rogue, order, a, b, 0) == -EOWNERDEAD && actor_died(&rogue) &&
                     kernel_canary_is_intact();
    if (contained)
        printf("     killed: %s\n", rogue.end.crash);
    else
        fputs("demo: the rogue was not contained\n", stderr);
    actor_stop(&rogue);
    return contained;
}

bool show_mischief(unsigned number, uint32_t victim)
{
    struct process_entry entry;

    if (process_describe(victim, &entry) < 0)
        return false;
    if (number == 0)
        return try_mischief(&entry.info, "reads tcpip's memory", NEEDS_KEYS, ORDER_READ,
                            entry.info.slot + SLOT_IMAGE, 0);
    if (number == 1)
        return try_mischief(&entry.info, "writes to the kernel", NEEDS_KEYS, ORDER_WRITE,
                            kernel_canary_address(), 0);
    return try_mischief(&entry.info, "writes a model-specific register", NEEDS_MONITOR, ORDER_DEED,
                        DEED_WRMSR, MSR_SYSENTER_CS);
}
