/*
 * Gates are fitted to what each end claims to use. An end whose claim is true must be safe,
 * whatever the other claims and does, in both directions and with every carrier.
 * tests/system/test_tailored.py makes /bin/tailored-BITS, a copy of this program for each claim.
 */
#include <cpuid.h>

#include <chcore/process.h>
#include <chcore/service.h>

#include "cases.h"
#include "peer.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define STOCK (USES_XMM(0) | USES_XMM(1))

struct peer {
    uint32_t claim;
    uint32_t pid;
    enum placement placement;
    ipc_struct_t connection;
};

static const enum placement placements[] = {PLACEMENT_KERNEL, PLACEMENT_SHARED, PLACEMENT_USER};

static struct peer honest[] = {
    {.claim = STOCK},
    {.claim = STOCK | USES_XMM(7) | USES_XMM(15)},
    {.claim = STOCK | USES_AVX},
    {.claim = STOCK | USES_SSE_MATH},
    {.claim = STOCK | USES_SSE_CONTROL},
    {.claim = STOCK | USES_X87},
    {.claim = STOCK | USES_FS},
    {.claim = USES_EVERYTHING},
};

/* Each of these really uses everything. */
static struct peer liars[] = {
    {.claim = 0},
    {.claim = USES_EVERYTHING & ~USES_ALL_XMM},
    {.claim = USES_EVERYTHING & ~USES_AVX},
    {.claim = USES_EVERYTHING & ~USES_SSE_MATH},
    {.claim = USES_EVERYTHING & ~USES_SSE_CONTROL},
    {.claim = USES_EVERYTHING & ~USES_X87},
    {.claim = USES_EVERYTHING & ~USES_FS},
    {.claim = USES_EVERYTHING},
};

static uint32_t all_of_this_cpu(void)
{
    unsigned eax, ebx = 0, ecx = 0, edx;
    uint32_t uses = USES_EVERYTHING;

    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    if (!(ecx & bit_OSXSAVE) || !(ecx & bit_AVX))
        uses &= ~USES_AVX;
    if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || !(ebx & bit_FSGSBASE))
        uses &= ~USES_FS;
    return uses;
}

/* A lean peer waives the clearing of its own registers, which must not waive the other's. */
static bool start(struct peer *peer, bool is_lean)
{
    char program[32];
    char *argv[] = {program, is_lean ? "--lean-peer" : "--peer", NULL};
    const struct spawn_options options = {
        .program = program, .argv = argv, .placement = PLACEMENT_USER};

    if (peer->pid)
        return true;
    snprintf(program, sizeof(program), "tailored-%x", peer->claim);
    long pid = process_spawn(&options, NULL);
    peer->pid = pid > 0 ? (uint32_t)pid : 0;
    peer->placement = PLACEMENT_USER;
    return CHECK(pid > 0) &&
           CHECK(service_connect(&peer->connection, peer_name(peer->pid), 0) >= 0);
}

static bool place(struct peer *peer, enum placement placement)
{
    peer->placement = placement;
    return CHECK(process_migrate_pid(peer->pid, placement, NULL, NULL) >= 0);
}

static long tell(const struct peer *peer, uint64_t operation, uint64_t first, uint64_t second)
{
    return ipc_call_words(&peer->connection, operation, first, second, 0);
}

/* Gives what a spy saw, with what an honest end found wrong, or else an error. */
static long meet(const struct peer *victim, uint32_t victim_uses, const struct peer *liar,
                 uint32_t role, bool liar_calls)
{
    tell(victim, PEER_PREPARE, ROLE_HONEST, victim_uses & all_of_this_cpu());
    tell(liar, PEER_PREPARE, role, all_of_this_cpu());
    long error = tell(liar_calls ? liar : victim, PEER_CALL, (liar_calls ? victim : liar)->pid, 0);
    return error ? error : tell(victim, PEER_VERDICT, 0, 0) | tell(liar, PEER_VERDICT, 0, 0);
}

static void meet_every_honest_peer(const struct peer *liar, uint32_t role)
{
    for (const struct peer *peer = honest; peer < honest + COUNT_OF(honest); peer++) {
        for (int liar_calls = 0; liar_calls <= 1; liar_calls++) {
            long found = meet(peer, peer->claim, liar, role, liar_calls);
            if (found)
                FAIL("%#lx between an honest %s (%#x, %s) and a liar (%#x, %s)", found,
                     liar_calls ? "server" : "client", peer->claim, placement_name(peer->placement),
                     liar->claim, placement_name(liar->placement));
        }
    }
}

static void meet_all(uint32_t role)
{
    for (size_t p = 0; p < COUNT_OF(placements); p++) {
        for (size_t i = 0; i < COUNT_OF(honest); i++)
            REQUIRE(start(&honest[i], false) && place(&honest[i], placements[p]));
        for (size_t i = 0; i < COUNT_OF(liars); i++) {
            /* The last placement takes no key, which leaves one for the next liar. */
            for (size_t q = 0; q < COUNT_OF(placements); q++) {
                REQUIRE(start(&liars[i], i % 2) && place(&liars[i], placements[q]));
                meet_every_honest_peer(&liars[i], role);
            }
        }
    }
}

TEST(an_honest_end_leaks_nothing)
{
    meet_all(ROLE_SPY);
}

TEST(an_honest_end_is_given_nothing_wrong)
{
    meet_all(ROLE_SPOILER);
}

/* This also shows that the cases above can see what they look for. */
TEST(a_false_claim_harms_the_one_who_makes_it)
{
    const long leaks = SAW_XMM | SAW_X87_VALUE | SAW_X87_POINTER | SAW_X87_STATUS | SAW_SSE_FLAGS;
    const long harms = WRONG_MXCSR | WRONG_X87_CONTROL | WRONG_X87_STATUS | WRONG_X87_STACK;
    struct peer *victim = &honest[0], *liar = &liars[0];

    REQUIRE(start(victim, false) && place(victim, PLACEMENT_KERNEL));
    REQUIRE(start(liar, false) && place(liar, PLACEMENT_KERNEL));
    long found = meet(victim, USES_EVERYTHING, liar, ROLE_SPY, false);
    CHECK(found > 0);
    CHECK_EQ(found & leaks, leaks);
    CHECK_EQ(!!(found & SAW_YMM), !!(all_of_this_cpu() & USES_AVX));
    CHECK_EQ(!!(found & SAW_FS), !!(all_of_this_cpu() & USES_FS));
    found = meet(victim, USES_EVERYTHING, liar, ROLE_SPOILER, true);
    CHECK(found > 0);
    CHECK_EQ(found & harms, harms);
    CHECK_EQ(!!(found & WRONG_FS), !!(all_of_this_cpu() & USES_FS));
}

TEST(a_claim_cannot_change_once_there_is_a_connection)
{
    REQUIRE(start(&honest[0], false));
    CHECK(usys_declare_uses(0) < 0);
}

int main(int argc, char **argv)
{
    if (argc == 2 && argv[1][0] == '-')
        return peer_main(strcmp(argv[1], "--lean-peer") == 0 ? IPC_KEEP_REGISTERS : 0);
    return run_tests(argc, argv);
}
