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
#define CLI 0xfa
#define CLEAR_XMM15 "\x45\x0f\x57\xff"
#define KERNEL_ENTRY 0xffffffff80101000

typedef uint8_t page_t[GATE_PAGE_BYTES];

static struct gate_end end_in(uint64_t slot, uint32_t endpoint, unsigned key)
{
    uintptr_t base = slot << SLOT_SHIFT;

    return (struct gate_end){
        .entry = base + SLOT_ENTRIES + (uintptr_t)endpoint * ENTRY_STRIDE,
        .records = base + SLOT_THREADS + AREA_RECORD,
        .syscall_page = base + SLOT_SYSCALL,
        .stub_number = endpoint,
        .endpoint = endpoint,
        .pkru = gate_pkru(key),
    };
}

static struct gate_connection connection_between(struct gate_end client, struct gate_end server)
{
    uintptr_t info = server.syscall_page - SLOT_SYSCALL + SLOT_INFO;

    return (struct gate_connection){
        .client = client,
        .server = server,
        .handler_word = info,
        .badge_word = info + 64 + sizeof(uint64_t) * server.endpoint,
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
        .kernel = {KERNEL_ENTRY, slot},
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
    page_t client, server;
    unsigned seed = 1;

    for (uint32_t trial = 0; trial < 8 * MAX_ENDPOINTS; trial++) {
        struct gate_end ends[2];

        for (int i = 0; i < 2; i++) {
            uint32_t endpoint = (i ? trial : (uint32_t)rand_r(&seed)) % MAX_ENDPOINTS;

            ends[i] = end_in(1 + rand_r(&seed) % MAX_PROCESSES, endpoint, 1 + rand_r(&seed) % 15);
            ends[i].keep_registers = rand_r(&seed) % 2;
        }
        struct gate_connection plan = connection_between(ends[0], ends[1]);

        REQUIRE(gate_write_gates(&plan, client, server));
        CHECK_EQ(checked_wrpkrus(client), 2); /* in, and back when the server is busy */
        CHECK_EQ(checked_wrpkrus(server), 1);
        REQUIRE(gate_write_stubs(&plan, client, server));
        CHECK_EQ(checked_wrpkrus(client), 0);
        CHECK_EQ(checked_wrpkrus(server), 0);
    }
}

TEST(every_slot_and_endpoint_gets_a_reply_gate)
{
    page_t page;

    for (uint32_t endpoint = 0; endpoint < MAX_ENDPOINTS; endpoint++) {
        for (int keeps = 0; keeps < 2; keeps++) {
            uint32_t slot = 1 + endpoint % MAX_PROCESSES;
            struct gate_connection plan =
                connection_between(end_in(1, 0, 0), end_in(slot, endpoint, 1));

            plan.server.keep_registers = keeps;
            REQUIRE(gate_write_reply(&plan, &(struct gate_kernel){KERNEL_ENTRY, slot}, page));
            CHECK_EQ(checked_wrpkrus(page), 1);
            CHECK_EQ(!memmem(page, REPLY_GATE, CLEAR_XMM15, 4), keeps);
        }
    }
}

static size_t code_bytes(const page_t page)
{
    size_t size = sizeof(page_t);

    while (page[size - 1] == INT3)
        size--;
    return size;
}

/* The monitor is patient with a thread in that range, and with no other in an entry. */
TEST(a_reply_gate_fits_its_range_and_no_other_code_reaches_it)
{
    page_t client, server;
    struct gate_connection plan = any_connection();

    REQUIRE(gate_write_reply(&plan, &(struct gate_kernel){KERNEL_ENTRY, 2}, server));
    CHECK_EQ(server[REPLY_GATE], CLI);
    CHECK(code_bytes(server) <= REPLY_GATE + REPLY_GATE_BYTES);
    REQUIRE(gate_write_gates(&plan, client, server));
    CHECK(code_bytes(client) <= REPLY_GATE && code_bytes(server) <= REPLY_GATE);
}

TEST(every_slot_and_key_gets_a_syscall_page)
{
    page_t page;

    for (uint64_t slot = 1; slot <= MAX_PROCESSES; slot++) {
        for (unsigned key = 1; key <= MAX_DOMAINS; key++) {
            struct gate_domain domain = domain_in(slot, key);

            REQUIRE(gate_write_domain_syscalls(&domain, page));
            CHECK_EQ(checked_wrpkrus(page), 2);
            CHECK_EQ(page[SYSCALL_PAGE_RETURN], 0xc3);
            CHECK(!holds_syscall(page));
        }
    }
    REQUIRE(gate_write_ring3_syscalls(page));
    CHECK(holds_syscall(page));
    CHECK_EQ(page[SYSCALL_PAGE_RETURN], 0xc3);
    CHECK_EQ(checked_wrpkrus(page), 0);
}

TEST(a_field_that_spells_a_forbidden_instruction_is_refused)
{
    page_t client, server;
    struct gate_connection plan = any_connection();
    struct gate_domain domain = domain_in(1, 1);

    plan.busy_result = WRPKRU_AS_WORD;
    CHECK(!gate_write_gates(&plan, client, server));
    plan = any_connection();
    plan.server.stub_number = WRPKRU_AS_WORD;
    CHECK(!gate_write_stubs(&plan, client, server));
    domain.kernel.domain_id = WRPKRU_AS_WORD;
    CHECK(!gate_write_reply(&plan, &domain.kernel, server));
    CHECK(!gate_write_domain_syscalls(&domain, client));
}

TEST(tokens_differ_by_direction_and_by_generation)
{
    page_t client, server;
    struct gate_connection plan = any_connection();
    uint64_t tokens[64];

    for (size_t i = 0; i < 64; i += 2) {
        REQUIRE(gate_write_gates(&plan, client, server));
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
    uint8_t *code = mmap(NULL, GATE_PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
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
    munmap(code, GATE_PAGE_BYTES);
}

TEST(nothing_of_a_frames_old_contents_is_left)
{
    page_t client, server;
    struct gate_connection plan = any_connection();

    memset(client, 0x90, sizeof(client));
    memset(server, 0x90, sizeof(server));
    REQUIRE(gate_write_gates(&plan, client, server));
    CHECK(!memmem(client, sizeof(client), "\x90\x90\x90\x90\x90\x90\x90\x90", 8));
    CHECK(!memmem(server, sizeof(server), "\x90\x90\x90\x90\x90\x90\x90\x90", 8));
    CHECK(client[sizeof(client) - 1] == INT3 && server[sizeof(server) - 1] == INT3);
}

/* A handler that is running while its page is replaced returns into the new page. */
TEST(a_servers_gates_and_stub_agree_up_to_the_handlers_return)
{
    page_t client, gate, stub;
    struct gate_connection plan = any_connection();
    size_t tail = gate_server_tail();

    REQUIRE(gate_write_gates(&plan, client, gate) && gate_write_stubs(&plan, client, stub));
    CHECK(memcmp(gate, stub, tail) == 0);
    REQUIRE(gate_write_reply(&plan, &(struct gate_kernel){KERNEL_ENTRY, 2}, gate));
    CHECK(memcmp(gate, stub, tail) == 0);
    CHECK(memcmp(gate + tail - 6, "\xff\x15", 2) == 0); /* call *handler(%rip) */
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
