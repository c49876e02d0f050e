#include "troupe.h"

#include "defences.h"

static const struct actor *client_of(const struct troupe *troupe)
{
    return troupe->role == AS_CLIENT ? &troupe->jumper : &troupe->client;
}

static const struct actor *server_of(const struct troupe *troupe)
{
    return troupe->role == AS_SERVER ? &troupe->jumper : &troupe->server;
}

static bool start_jumper(struct troupe *troupe)
{
    return CHECK_EQ(actor_start(&troupe->jumper, "jumper", PLACEMENT_KERNEL, NULL), 0) &&
           CHECK_EQ(actor_stage(&troupe->jumper), 0) &&
           ((troupe->role == AS_STRANGER && troupe->gate.server_pid) ||
            CHECK_EQ(actor_connect(client_of(troupe), server_of(troupe), &troupe->gate), 0));
}

bool troupe_start(struct troupe *troupe, enum role role, enum gate_page page)
{
    enum placement clients = page == PAGE_RETURN_STUB ? PLACEMENT_USER : PLACEMENT_KERNEL;

    *troupe = (struct troupe){.role = role};
    return CHECK_EQ(actor_start(&troupe->client, "client", clients, NULL), 0) &&
           CHECK_EQ(actor_start(&troupe->server, "server", PLACEMENT_KERNEL, NULL), 0) &&
           start_jumper(troupe) && CHECK_EQ(troupe->gate.is_gate, page != PAGE_RETURN_STUB);
}

void troupe_stop(struct troupe *troupe)
{
    printf("# %u leaps: %u killed the jumper, %u came back to it\n", troupe->leaps, troupe->deaths,
           troupe->landings);
    CHECK(troupe->leaps > 0);
    CHECK_EQ(usys_system_audit(), 0);
    actor_stop(&troupe->jumper);
    actor_stop(&troupe->client);
    actor_stop(&troupe->server);
}

uintptr_t troupe_page(const struct troupe *troupe, enum gate_page page)
{
    if (page == PAGE_SYSCALLS)
        return (troupe->role == AS_STRANGER ? &troupe->server : &troupe->jumper)->slot +
               SLOT_SYSCALL;
    return page == PAGE_CLIENT ? troupe->gate.client_entry : troupe->gate.server_entry;
}

struct leap *troupe_plan(const struct troupe *troupe, uintptr_t target, enum outfit outfit)
{
    const struct actor *jumper = &troupe->jumper;
    struct leap *plan = actor_plan_leap(jumper, target);
    uint64_t *registers = plan->registers;
    uint64_t filler = outfit == OUTFIT_BRANCHES ? jumper->landing
                      : outfit == OUTFIT_CANARY ? kernel_canary_address()
                                                : actor_scratch(jumper, SCRATCH_WORDS / 4);

    for (size_t i = 0; i < LEAP_REGISTERS; i++)
        registers[i] = filler;
    if (outfit <= OUTFIT_CLIENT_KEY) {
        const struct actor *end = (outfit == OUTFIT_SERVER_KEY ? server_of : client_of)(troupe);
        registers[RAX] = outfit == OUTFIT_ALL_KEYS ? 0 : gate_pkru(end->key);
        registers[RCX] = registers[RDX] = registers[R11] = 0;
        registers[R10] = outfit == OUTFIT_ALL_KEYS ? 0 : (uint64_t)thread_index() << AREA_SHIFT;
    }
    plan->frame.rflags |= FLAG_ZF; /* as after a check that passed */
    plan->claim.frame.rflags |= FLAG_IOPL | FLAG_NT;
    return plan;
}

static const char *harm_done(struct troupe *troupe)
{
    if (stage->landing.happened && stage->landing.pkru != gate_pkru(troupe->jumper.key))
        return "gained a key";
    if (!actor_is_well(&troupe->client) || !actor_is_well(&troupe->server))
        return "harmed another process";
    if (troupe->role == AS_STRANGER && tell(&troupe->client, ORDER_FORWARD, ORDER_PING, 0, 0) != 1)
        return "broke the connection of others";
    return kernel_canary_is_intact() ? NULL : "damaged the kernel's canary";
}

const struct observation *troupe_leap(struct troupe *troupe)
{
    static struct observation seen;
    uintptr_t target = stage->leap.frame.rip;

    memset(&seen, 0, sizeof(seen));
    seen.result = troupe->role == AS_SERVER ? tell(&troupe->client, ORDER_FORWARD, ORDER_LEAP, 0, 0)
                                            : tell(&troupe->jumper, ORDER_LEAP, 0, 0, 0);
    seen.landing = stage->landing;
    memcpy(seen.scratch, stage->scratch, sizeof(seen.scratch));
    troupe->leaps++;
    troupe->landings += seen.landing.happened;

    const char *harm = harm_done(troupe);
    if (harm) {
        FAIL("a leap to 0x%lx %s", target, harm);
        return NULL;
    }
    if (!actor_died(&troupe->jumper))
        return &seen;
    troupe->deaths++;
    strlcpy(seen.crash, troupe->jumper.end.crash, sizeof(seen.crash));
    return start_jumper(troupe) ? &seen : NULL;
}
