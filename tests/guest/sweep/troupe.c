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
    return CHECK_EQ(actor_start(&troupe->jumper, "jumper", troupe->placement, NULL), 0) &&
           CHECK_EQ(actor_stage(&troupe->jumper), 0) &&
           ((troupe->role == AS_STRANGER && troupe->gate.server_pid) ||
            CHECK_EQ(actor_connect(client_of(troupe), server_of(troupe), &troupe->gate), 0));
}

bool troupe_start_placed(struct troupe *troupe, enum role role, enum placement client,
                         enum placement server)
{
    bool is_beside_client = role == AS_CLIENT || (role == AS_STRANGER && server == PLACEMENT_USER);

    *troupe = (struct troupe){.role = role, .placement = is_beside_client ? client : server};
    return CHECK_EQ(actor_start(&troupe->client, "client", client, NULL), 0) &&
           CHECK_EQ(actor_start(&troupe->server, "server", server, NULL), 0) &&
           start_jumper(troupe);
}

bool troupe_start(struct troupe *troupe, enum role role, enum gate_page page)
{
    enum placement client = PLACEMENT_USER, server = PLACEMENT_USER;
    enum carrier carrier = page >= PAGE_TO_CLIENT_BRIDGE ? BY_VMFUNC
                           : page == PAGE_RETURN_STUB    ? BY_KERNEL
                                                         : BY_GATE;

    if (page <= PAGE_RETURN_STUB)
        server = PLACEMENT_KERNEL;
    else if (carrier == BY_GATE || page == PAGE_KEYED_SERVER_BRIDGE)
        server = PLACEMENT_APART;
    if (carrier == BY_GATE)
        client = server;
    else if (page == PAGE_KEYED_CLIENT_BRIDGE)
        client = PLACEMENT_APART;
    return troupe_start_placed(troupe, role, client, server) &&
           CHECK_EQ(troupe->gate.carrier, carrier);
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
    return gate_page_address(&troupe->gate, page);
}

/* The token with which the jumper's own half of a bridge crosses, if it has no key to stop it. */
static uint64_t readable_token(const struct troupe *troupe)
{
    enum gate_page page = troupe->role == AS_CLIENT ? PAGE_CLIENT_BRIDGE : PAGE_SERVER_BRIDGE;

    if (troupe->jumper.key || troupe->role == AS_STRANGER)
        return 0;
    return (uint64_t)tell(&troupe->jumper, ORDER_READ,
                          troupe_page(troupe, page) + gate_map_bridge_token(page), 0, 0);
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
        registers[RAX] = outfit == OUTFIT_ALL_KEYS ? 0 : actor_pkru(end);
        registers[RCX] = registers[RDX] = registers[R11] = 0;
        registers[R10] = outfit == OUTFIT_ALL_KEYS ? 0 : actor_gate_index(jumper);
    }
    if (outfit >= OUTFIT_SERVER_VIEW) {
        registers[RAX] = 0;
        registers[RCX] = (outfit == OUTFIT_SERVER_VIEW ? server_of : client_of)(troupe)->space;
        registers[R11] = readable_token(troupe);
    }
    plan->frame.rflags |= FLAG_ZF; /* as after a check that passed */
    plan->claim.frame.rflags |= FLAG_IOPL | FLAG_NT;
    return plan;
}

static const char *harm_done(struct troupe *troupe)
{
    if (stage->landing.happened && stage->landing.pkru != actor_pkru(&troupe->jumper))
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
    if (actor_is_well(&troupe->jumper))
        return &seen;
    if (!actor_died(&troupe->jumper)) /* it has left its own record so that nobody can call it */
        actor_stop(&troupe->jumper);
    troupe->deaths++;
    strlcpy(seen.crash, troupe->jumper.end.crash, sizeof(seen.crash));
    return start_jumper(troupe) ? &seen : NULL;
}
