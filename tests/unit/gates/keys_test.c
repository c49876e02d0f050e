/*
 * Generated gates, run on this machine's protection keys. A misuse is tried in a child process,
 * which must die of the right signal: SIGSEGV for a key, SIGILL for a gate's own check.
 */
#include <asm/unistd.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cases.h>
#include <rig.h>

#include "domains/residue.h"
#include "probe.h"

#define SKIPPED 77
#define SURVIVED 0

static struct rig_domain client, server, stranger;
static struct rig_connection plain, probed, probed_lean, backward;

/* `plain` runs this in the server. */
static long (*in_server)(void);
static uint64_t received[5];

static long handler(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3, badge_t badge)
{
    memcpy(received, (uint64_t[]){w0, w1, w2, w3, badge}, sizeof(received));
    return in_server();
}

static long call_as(const struct rig_domain *caller, long (*work)(void))
{
    in_server = work;
    rig_set_pkru(caller->pkru);
    long result = ipc_call_words(&plain.client, 11, 22, 33, 44);
    CHECK_EQ(rig_pkru(), caller->pkru);
    rig_set_pkru(0);
    return result;
}

/* True in a new child. The parent waits, and learns which signal the child died of. */
static bool in_child(int *fate)
{
    pid_t child = fork();
    int status = 0;

    if (child == 0) {
        signal(SIGSEGV, SIG_DFL); /* not the sanitizer's */
        prctl(PR_SET_DUMPABLE, 0);
        alarm(10);
        return true;
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    *fate = WIFSIGNALED(status) ? WTERMSIG(status) : SURVIVED;
    return false;
}

#define FATE_OF(misuse)        \
    ({                         \
        int fate;              \
        if (in_child(&fate)) { \
            misuse;            \
            _exit(0);          \
        }                      \
        fate;                  \
    })

static const uint8_t *wrpkru_in(const uint8_t *page)
{
    return memmem(page, PAGE_BYTES, "\x0f\x01\xef", 3);
}

static uint64_t token_in(const uint8_t *page)
{
    uint64_t token;

    memcpy(&token, (uint8_t *)memmem(page, PAGE_BYTES, "\x49\xbb", 2) + 2, sizeof(token));
    return token;
}

/* The upper half of what the check after the WRPKRU wants in rax. */
static uint64_t tail_in(const uint8_t *page)
{
    uint32_t tail;

    memcpy(&tail, wrpkru_in(page) + 9, sizeof(tail));
    return (uint64_t)tail << 32;
}

/* With the right tail, unless `pkru` has bits there to spoil it. */
static void stranger_jumps(const uint8_t *page, uint64_t pkru, uint64_t token)
{
    const uint8_t *wrpkru = wrpkru_in(page);
    uint64_t rax = pkru ^ tail_in(page);

    rig_set_pkru(stranger.pkru);
    probe_jump(wrpkru, rax, token, AREA_BYTES);
}

static int count_of(const uint64_t *seen, uint64_t value)
{
    int count = 0;

    for (int i = 0; i < PROBE_WORDS; i++)
        count += seen[i] == value;
    return count;
}

static void probe(const struct rig_connection *connection)
{
    rig_set_pkru(client.pkru);
    probe_call(connection->client.entry);
    rig_set_pkru(0);
}

static long give_pkru(void)
{
    return rig_pkru();
}

static long give_stack(void)
{
    return (long)__builtin_frame_address(0);
}

static long read_client(void)
{
    return client.record->waiting;
}

/* Not _exit(), which has the sanitizer tidy up a stack that it does not know. */
static long leave(void)
{
    return syscall(__NR_exit_group, 0);
}

static long call_back(void)
{
    return ipc_call_words(&backward.client, 0, 0, 0, 0);
}

static long swap_sse_control(void)
{
    long found = __builtin_ia32_stmxcsr();

    __builtin_ia32_ldmxcsr(0);
    return found;
}

TEST(a_call_carries_words_and_badge_to_the_servers_key_and_stack)
{
    uint64_t before = server.record->calls[0];

    CHECK_EQ(call_as(&client, give_pkru), server.pkru);
    CHECK(memcmp(received, (uint64_t[]){11, 22, 33, 44, RIG_BADGE}, sizeof(received)) == 0);
    CHECK((uintptr_t)server.record - call_as(&client, give_stack) < RIG_STACK_BYTES);
    CHECK_EQ(server.record->calls[0] - before, 2);
    CHECK(client.record->waiting == LINK_NONE && server.record->entered == LINK_NONE);
}

TEST(a_server_cannot_read_its_client)
{
    CHECK_EQ(FATE_OF(read_client()), SURVIVED);
    CHECK_EQ(FATE_OF(call_as(&client, read_client)), SIGSEGV);
}

TEST(only_the_client_can_call)
{
    CHECK_EQ(FATE_OF(call_as(&client, leave)), SURVIVED);
    CHECK_EQ(FATE_OF(call_as(&stranger, leave)), SIGSEGV);
    CHECK_EQ(FATE_OF(call_as(&server, leave)), SIGSEGV);
}

/* The first jump shows that the token and the PKRU are all that the others lack. */
TEST(a_jump_to_the_wrpkru_needs_the_token_and_the_right_pkru)
{
    const uint8_t *page = plain.client_page;

    in_server = leave;
    CHECK_EQ(FATE_OF(stranger_jumps(page, server.pkru, token_in(page))), SURVIVED);
    CHECK_EQ(FATE_OF(stranger_jumps(page, server.pkru, 0)), SIGILL);
    CHECK_EQ(FATE_OF(stranger_jumps(page, server.pkru | 1ull << 40, token_in(page))), SIGILL);
    CHECK_EQ(FATE_OF(stranger_jumps(page, server.pkru, token_in(page) ^ 1ull << 63)), SIGILL);
    CHECK_EQ(FATE_OF(stranger_jumps(page, server.pkru, token_in(plain.server_page))), SIGILL);
    CHECK_EQ(FATE_OF(stranger_jumps(page, 0, token_in(page))), SIGILL);
}

TEST(a_return_needs_the_token_the_right_pkru_and_a_client_that_waits)
{
    static uintptr_t stack[4096];
    const uint8_t *page = plain.server_page;

    stack[4094] = (uintptr_t)leave;
    client.record->stack = (uintptr_t)&stack[4094];
    client.record->waiting = plain.client.endpoint + 1;
    CHECK_EQ(FATE_OF(stranger_jumps(page, client.pkru, token_in(page))), SURVIVED);
    CHECK_EQ(FATE_OF(stranger_jumps(page, client.pkru, 0)), SIGILL);
    CHECK_EQ(FATE_OF(stranger_jumps(page, 0, token_in(page))), SIGILL);
    client.record->waiting = probed.client.endpoint + 1;
    CHECK_EQ(FATE_OF(stranger_jumps(page, client.pkru, token_in(page))), SIGILL);
    client.record->waiting = LINK_NONE;
    CHECK_EQ(FATE_OF(stranger_jumps(page, client.pkru, token_in(page))), SIGILL);
}

TEST(a_call_back_into_the_client_is_refused)
{
    CHECK_EQ(call_as(&client, call_back), RIG_BUSY);
    CHECK_EQ(client.record->entered, LINK_HOME);
    CHECK_EQ(call_as(&client, give_pkru), server.pkru);
}

TEST(registers_are_cleared_both_ways_unless_that_is_waived)
{
    probe(&probed);
    CHECK_EQ(count_of(seen_by_server, PROBE_SECRET), 0);
    CHECK_EQ(count_of(seen_by_client, PROBE_SECRET), 0);
    probe(&probed_lean);
    CHECK(count_of(seen_by_server, PROBE_SECRET) > 32);
    CHECK(count_of(seen_by_client, PROBE_SECRET) > 32);
}

TEST(no_token_is_left_in_a_register_even_so)
{
    const uint64_t tokens[] = {token_in(probed_lean.client_page), token_in(probed_lean.server_page),
                               tail_in(probed_lean.client_page) | server.pkru,
                               tail_in(probed_lean.server_page) | client.pkru};

    probe(&probed_lean);
    for (int i = 0; i < 4; i++)
        CHECK_EQ(count_of(seen_by_server, tokens[i]) + count_of(seen_by_client, tokens[i]), 0);
}

TEST(neither_side_inherits_the_others_sse_control)
{
    const unsigned round_to_zero = SSE_CONTROL_DEFAULT | 0x6000;

    __builtin_ia32_ldmxcsr(round_to_zero);
    CHECK_EQ(call_as(&client, swap_sse_control), SSE_CONTROL_DEFAULT);
    CHECK_EQ(__builtin_ia32_stmxcsr(), round_to_zero);
    __builtin_ia32_ldmxcsr(SSE_CONTROL_DEFAULT);
}

static enum residue_way way;

static long find_and_leave_residue(void)
{
    long found = residue_found();

    residue_leave(way);
    return found;
}

TEST(no_x87_state_crosses_on_this_cpu)
{
    for (way = 0; way < RESIDUE_WAYS; way++) {
        residue_leave(way);
        long own = residue_found();

        residue_leave(way);
        CHECK_EQ(call_as(&client, find_and_leave_residue), 0);
        CHECK_EQ(residue_found() & ~FOUND_CONDITION, own & FOUND_FLAGS);
        __builtin_ia32_ldmxcsr(SSE_CONTROL_DEFAULT);

        call_as(&client, find_and_leave_residue);
        CHECK_EQ(residue_found(), 0);
    }
}

int main(int argc, char **argv)
{
    const char *obstacle = rig_obstacle();

    if (obstacle) {
        puts(obstacle);
        return SKIPPED;
    }
    client = rig_new_domain(RIG_ALL_USES);
    server = rig_new_domain(RIG_ALL_USES);
    stranger = rig_new_domain(RIG_ALL_USES);
    client.record->entered = LINK_HOME;
    plain = rig_connect(&client, &server, handler, false);
    probed = rig_connect(&client, &server, probe_handler, false);
    probed_lean = rig_connect(&client, &server, probe_handler, true);
    backward = rig_connect(&server, &client, handler, false);
    return run_tests(argc, argv);
}
