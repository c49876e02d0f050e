/* The same leaps and races for a gate in ring 3, between two processes of one shared space. */
#include "troupe.h"

TEST(shared_call_gate_in_each_role)
{
    for (enum role role = AS_STRANGER; role <= AS_SERVER; role++)
        sweep_page(PAGE_SHARED_CLIENT, role);
}

TEST(shared_return_gate_in_each_role)
{
    for (enum role role = AS_STRANGER; role <= AS_SERVER; role++)
        sweep_page(PAGE_SHARED_SERVER, role);
}

TEST(no_leap_tells_a_shared_gates_tokens_apart)
{
    compare_tokens(PAGE_SHARED_CLIENT, PAGE_SHARED_SERVER);
}

TEST(shared_ends_rewrite_their_records_while_the_other_migrates)
{
    race(AS_CLIENT, PAGE_SHARED_CLIENT, true);
    race(AS_SERVER, PAGE_SHARED_CLIENT, true);
}
