/* What the generator writes, read as bytes. None of it is run, so no protection keys are needed. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <cases.h>
#include <gates/gate.h>
#include <rewriter/scan.h>
#include <uapi/layout.h>

#define WRPKRU_AS_WORD 0xef010f
#define INT3 0xcc
#define KERNEL_ENTRY 0xffffffff80101000

typedef uint8_t page_t[PAGE_BYTES];

static page_t client, server;

static struct gate_end end_in(uint64_t slot, uint32_t endpoint, unsigned key)
{
    uintptr_t base = slot << SLOT_SHIFT;

    return (struct gate_end){
        .entry = base + SLOT_ENTRIES + (uintptr_t)endpoint * ENTRY_STRIDE,
        .records = base + SLOT_FORKED_THREADS + AREA_RECORD,
        .syscall_page = base + SLOT_SYSCALL,
        .stub_number = endpoint,
        .endpoint = endpoint,
        .pkru = gate_pkru(key),
    };
}

static struct gate_connection connection_between(struct gate_end from, struct gate_end to)
{
    uintptr_t info = to.syscall_page - SLOT_SYSCALL + SLOT_INFO;

    from.page = client;
    to.page = server;
    return (struct gate_connection){
        .client = from,
        .server = to,
        .handler_word = info,
        .badge_word = info + 64 + sizeof(uint64_t) * to.endpoint,
        .index_word = (uintptr_t)-0x200000,
        .busy_result = -35,
    };
}

static struct gate_connection any_connection(void)
{
    return connection_between(end_in(1, 0, 1), end_in(2, 1, 2));
}

static struct gate_domain domain_in(uint64_t slot, unsigned key)
{
    return (struct gate_domain){
        .syscall_page = (slot << SLOT_SHIFT) + SLOT_SYSCALL,
        .own_word = (slot << SLOT_SHIFT) + SLOT_INFO,
        .index_word = (uintptr_t)-0x200000,
        .kernel_entry = KERNEL_ENTRY,
        .number = slot,
        .pkru = gate_pkru(key),
    };
}

/* How many forbidden sequences there are; -1 if one is not a WRPKRU followed by its check. */
static int checked_wrpkrus(const page_t page)
{
    enum forbidden kind;
    int count = 0;

    for (size_t at = 0; (at = scan_find(page, sizeof(page_t), at, &kind)) < sizeof(page_t); at++) {
        if (kind != FORBIDDEN_WRPKRU ||
            memcmp(page + at + 3, "\x48\xba", 2) != 0 ||        /* movabs $N, %rdx */
            memcmp(page + at + 13, "\x48\x31\xc2\x75", 4) != 0) /* xor %rax, %rdx; jnz */
            return -1;
        count++;
    }
    return count;
}

static bool holds_syscall(const page_t page)
{
    return memmem(page, sizeof(page_t), "\x0f\x05", 2) != NULL;
}

/* The nth `movabs $token, %r11` of a page. */
static uint64_t token_in(const page_t page, int nth)
{
    uint64_t token = 0;

    for (size_t at = 0; at + 10 <= sizeof(page_t); at++) {
        if (page[at] != 0x49 || page[at + 1] != 0xbb)
            continue;
        if (nth-- == 0) {
            memcpy(&token, page + at + 2, sizeof(token));
            break;
        }
        at += 9;
    }
    return token;
}

TEST(a_domain_has_only_its_own_key)
{
    for (unsigned own = 0; own < 16; own++)
        for (unsigned key = 0; key < 16; key++)
            CHECK_EQ(gate_pkru(own) >> 2 * key & 3, key != own);
}

TEST(any_two_ends_get_gates_with_only_checked_wrpkrus)
{
    unsigned seed = 1;

    for (uint32_t trial = 0; trial < 8 * MAX_ENDPOINTS; trial++) {
        struct gate_end ends[2];

        for (int i = 0; i < 2; i++) {
            uint32_t endpoint = (i ? trial : (uint32_t)rand_r(&seed)) % MAX_ENDPOINTS;

            ends[i] = end_in(1 + rand_r(&seed) % MAX_PROCESSES, endpoint, 1 + rand_r(&seed) % 15);
            ends[i].keep_registers = rand_r(&seed) % 2;
            ends[i].uses = rand_r(&seed) & USES_EVERYTHING;
        }
        struct gate_connection plan = connection_between(ends[0], ends[1]);

        REQUIRE(gate_write_gates(&plan));
        CHECK_EQ(checked_wrpkrus(client), 2); /* in, and back when the server is busy */
        CHECK_EQ(checked_wrpkrus(server), 1);
        REQUIRE(gate_write_stubs(&plan));
        CHECK_EQ(checked_wrpkrus(client), 0);
        CHECK_EQ(checked_wrpkrus(server), 0);
    }
}

static bool holds(const page_t page, const char *bytes)
{
    return memmem(page, sizeof(page_t), bytes, strlen(bytes)) != NULL;
}

TEST(each_half_wipes_what_its_own_end_uses_and_nothing_else)
{
    static const struct {
        uint32_t uses;
        const char *code;
    } wipes[] = {
        {USES_XMM(1), "\x0f\x57\xc9"},  {USES_XMM(15), "\x45\x0f\x57\xff"},
        {USES_AVX, "\xc5\xf8\x77"},     {USES_SSE_MATH, "\x0f\xae\x54\x24"},
        {USES_X87, "\xd9\xee\xd9\xee"},
    };
    const size_t count = sizeof(wipes) / sizeof(*wipes);

    for (size_t used = 0; used < count; used++) {
        struct gate_connection plan = any_connection();
        plan.client.uses = wipes[used].uses;
        plan.server.uses = wipes[(used + 1) % count].uses;
        REQUIRE(gate_write_gates(&plan));
        for (size_t i = 0; i < count; i++) {
            CHECK_EQ(holds(client, wipes[i].code), i == used);
            CHECK_EQ(holds(server, wipes[i].code), i == (used + 1) % count);
        }
        plan.client.keep_registers = true;
        REQUIRE(gate_write_gates(&plan));
        CHECK(!holds(client, wipes[used].code));
    }
}

TEST(every_slot_and_key_gets_a_syscall_page)
{
    page_t page;

    gate_write_keep_state(USES_EVERYTHING, page);
    for (uint64_t slot = 1; slot <= MAX_PROCESSES; slot++) {
        for (unsigned key = 1; key <= MAX_DOMAINS; key++) {
            struct gate_domain domain = domain_in(slot, key);

            REQUIRE(gate_write_syscalls(&domain, page));
            CHECK_EQ(checked_wrpkrus(page), 2);
            CHECK_EQ(page[SYSCALL_PAGE_RETURN], 0xc3);
            CHECK(!holds_syscall(page));
        }
    }
    REQUIRE(gate_write_syscalls(NULL, page));
    CHECK(holds_syscall(page));
    CHECK_EQ(page[SYSCALL_PAGE_RETURN], 0xc3);
    CHECK_EQ(checked_wrpkrus(page), 0);
}

TEST(a_field_that_spells_a_forbidden_instruction_is_refused)
{
    struct gate_connection plan = any_connection();
    struct gate_domain domain = domain_in(1, 1);

    plan.busy_result = WRPKRU_AS_WORD;
    CHECK(!gate_write_gates(&plan));
    plan = any_connection();
    plan.server.stub_number = WRPKRU_AS_WORD;
    CHECK(!gate_write_stubs(&plan));
    domain.number = WRPKRU_AS_WORD;
    CHECK(!gate_write_syscalls(&domain, client));
}

TEST(tokens_differ_by_direction_and_by_generation)
{
    struct gate_connection plan = any_connection();
    uint64_t tokens[64];

    for (size_t i = 0; i < 64; i += 2) {
        REQUIRE(gate_write_gates(&plan));
        tokens[i] = token_in(client, 0);
        tokens[i + 1] = token_in(server, 0);
    }
    for (size_t i = 0; i < 64; i++)
        for (size_t j = 0; j < i; j++)
            CHECK(tokens[i] != 0 && tokens[i] != tokens[j]);
}

static void check_token_bytes(bool with_doubted, unsigned inner_values, unsigned last_values)
{
    bool seen[8][256] = {0};
    unsigned values[8] = {0};

    gate_doubted_opcodes_fault = with_doubted;
    for (int i = 0; i < 5000; i++) {
        uint64_t token;

        REQUIRE(gate_draw_token(&token));
        for (int at = 0; at < 8; at++, token >>= 8) {
            values[at] += !seen[at][token & 0xff];
            seen[at][token & 0xff] = true;
        }
    }
    for (int at = 0; at < 8; at++) {
        CHECK(!seen[at][0x0f]);
        CHECK_EQ(seen[at][0xce] || seen[at][0xd4] || seen[at][0xd6], with_doubted);
        CHECK_EQ(values[at], at < 7 ? inner_values : last_values);
    }
}

TEST(every_byte_of_a_token_takes_all_its_values_and_never_an_escape)
{
    check_token_bytes(false, 43, 16);
    check_token_bytes(true, 46, 19);
}

static sigjmp_buf after_fault;
static void *volatile fault_address;

static void on_fault(int signal, siginfo_t *info, void *context)
{
    (void)context;
    fault_address = info->si_addr;
    siglongjmp(after_fault, signal);
}

static int signal_from_running(uint8_t *code)
{
    int signal = sigsetjmp(after_fault, 1);

    if (!signal)
        ((void (*)(void))code)();
    return signal;
}

/* On the host's own CPU, since an emulator's decoder proves nothing. */
TEST(a_jump_to_any_byte_of_a_token_is_undefined_on_the_spot)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, old;
    uint8_t *code = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool holds = true;

    gate_doubted_opcodes_fault = true;
    REQUIRE(code != MAP_FAILED && sigaction(SIGILL, &action, &old) == 0);
    for (int i = 0; holds && i < 2000; i++) {
        uint64_t token;
        uint32_t tail;

        REQUIRE(gate_draw_token(&token));
        REQUIRE(gate_draw_tail(&tail));
        CHECK_EQ(tail >> 6 & 3, 3); /* as a ModRM byte, the first names no memory */
        memcpy(code, &token, sizeof(token));
        memcpy(code + sizeof(token), &tail, sizeof(tail));
        for (size_t at = 0; holds && at < sizeof(token) + sizeof(tail); at++)
            holds = CHECK(signal_from_running(code + at) == SIGILL && fault_address == code + at);
    }
    sigaction(SIGILL, &old, NULL);
    munmap(code, PAGE_BYTES);
}

TEST(nothing_of_a_frames_old_contents_is_left)
{
    struct gate_connection plan = any_connection();

    memset(client, 0x90, sizeof(client));
    memset(server, 0x90, sizeof(server));
    REQUIRE(gate_write_gates(&plan));
    CHECK(!memmem(client, sizeof(client), "\x90\x90\x90\x90\x90\x90\x90\x90", 8));
    CHECK(!memmem(server, sizeof(server), "\x90\x90\x90\x90\x90\x90\x90\x90", 8));
    CHECK(client[sizeof(client) - 1] == INT3 && server[sizeof(server) - 1] == INT3);
}

/* A thread may be stopped in a head, or in the handler that it calls, while the tail is replaced.
 */
TEST(an_entry_has_the_same_head_for_every_carrier)
{
    page_t first_client, first_server;
    struct gate_connection plan = any_connection();

    plan.client.uses = plan.server.uses = USES_EVERYTHING;
    REQUIRE(gate_write_gates(&plan));
    struct gate_connection first = plan;
    memcpy(first_client, client, sizeof(client));
    memcpy(first_server, server, sizeof(server));
    REQUIRE(gate_write_stubs(&plan));
    CHECK(plan.client.tail == first.client.tail && plan.server.tail == first.server.tail);
    CHECK(memcmp(client, first_client, plan.client.tail) == 0);
    CHECK(memcmp(server, first_server, plan.server.tail) == 0);
    CHECK(memmem(server, plan.server.tail, "\xff\x15", 2)); /* call *handler(%rip) */
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
