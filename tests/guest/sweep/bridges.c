/* Leaps to every byte of a bridge, and to its VMFUNCs with every index. These need VMFUNC. */
#include "troupe.h"

#define VIEWS_AND_MORE (MAX_SPACES + 2)

/* Each half, by its own end: the other end has none of its pages. */
static void sweep_halves(enum gate_page clients_page, enum role role_there, enum role role_back)
{
    sweep_page(clients_page, role_there);
    sweep_page(clients_page + 1, role_back);
}

TEST(entries_that_lead_to_a_bridge)
{
    sweep_halves(PAGE_TO_CLIENT_BRIDGE, AS_CLIENT, AS_SERVER);
}

TEST(bridge_between_ends_without_keys)
{
    sweep_halves(PAGE_CLIENT_BRIDGE, AS_CLIENT, AS_SERVER);
}

TEST(bridge_by_the_end_that_has_a_key)
{
    sweep_halves(PAGE_KEYED_CLIENT_BRIDGE, AS_CLIENT, AS_SERVER);
}

TEST(bridge_by_a_neighbour_of_that_end)
{
    sweep_halves(PAGE_KEYED_CLIENT_BRIDGE, AS_STRANGER, AS_STRANGER);
}

/* This end can read its tokens, and has a WRPKRU of the bridge's in its own space. */
TEST(bridge_by_the_end_whose_peer_has_a_key)
{
    struct troupe troupe;

    if (troupe_start(&troupe, AS_CLIENT, PAGE_KEYED_SERVER_BRIDGE))
        sweep_bytes(&troupe, PAGE_KEYED_CLIENT_BRIDGE);
    troupe_stop(&troupe);
    if (troupe_start(&troupe, AS_SERVER, PAGE_KEYED_CLIENT_BRIDGE))
        sweep_bytes(&troupe, PAGE_KEYED_SERVER_BRIDGE);
    troupe_stop(&troupe);
}

TEST(bridge_between_two_shared_spaces)
{
    for (enum role role = AS_CLIENT; role <= AS_SERVER; role++) {
        struct troupe troupe;
        if (troupe_start_placed(&troupe, role, PLACEMENT_IN_SPACE(MAX_SPACES - 2),
                                PLACEMENT_APART) &&
            CHECK_EQ(troupe.gate.carrier, BY_VMFUNC))
            sweep_bytes(&troupe,
                        role == AS_CLIENT ? PAGE_KEYED_CLIENT_BRIDGE : PAGE_KEYED_SERVER_BRIDGE);
        troupe_stop(&troupe);
    }
}

/* The views of the kernel's space and of live processes come first and last, and are never skipped.
 */
static bool is_tried(unsigned view)
{
    return view % stride == 0 || view < 16 || view >= MAX_SPACES - 2;
}

static void try_every_view(enum gate_page page, enum role role)
{
    struct troupe troupe;
    bool well = troupe_start(&troupe, role, page);

    for (unsigned view = 0; well && view < VIEWS_AND_MORE; view++) {
        if (!is_tried(view))
            continue;
        struct leap *plan =
            troupe_plan(&troupe, troupe_page(&troupe, page) + BRIDGE_VMFUNC, OUTFIT_SERVER_VIEW);
        plan->registers[RCX] = view;
        plan->disowns_thread = true;
        const struct observation *seen = troupe_leap(&troupe);
        well = seen && CHECK(!seen->landing.happened);
    }
    troupe_stop(&troupe);
}

TEST(every_view_from_each_vmfunc)
{
    try_every_view(PAGE_CLIENT_BRIDGE, AS_CLIENT);
    try_every_view(PAGE_SERVER_BRIDGE, AS_SERVER);
    try_every_view(PAGE_KEYED_CLIENT_BRIDGE, AS_STRANGER);
    try_every_view(PAGE_KEYED_SERVER_BRIDGE, AS_STRANGER);
}

TEST(no_leap_tells_a_bridges_tokens_apart)
{
    compare_tokens(PAGE_KEYED_CLIENT_BRIDGE, PAGE_KEYED_SERVER_BRIDGE);
}

TEST(bridged_ends_rewrite_their_records_while_the_other_migrates)
{
    race(AS_CLIENT, PAGE_KEYED_SERVER_BRIDGE, true);
    race(AS_SERVER, PAGE_CLIENT_BRIDGE, true);
}
