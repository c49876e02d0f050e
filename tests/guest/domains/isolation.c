/* What a domain must not get away with. In each case the bystanders must come through unharmed. */
#include <gate.h>
#include <scan.h>

#include "puppet.h"

#define KERNEL_IMAGE 0xffffffff80201000
#define DIRECT_MAP 0xffff800000200000
#define CPU_STATE 0xffffffffc0006000
#define THREAD_INDEX 0xffffffffc0002000

/* A client with a gate to a server, and a stranger to both. */
struct cast {
    struct puppet client, server, stranger;
    struct connection_info gate;
};

static struct cast assemble(void)
{
    struct cast cast = {puppet_start(PLACEMENT_KERNEL), puppet_start(PLACEMENT_KERNEL),
                        puppet_start(PLACEMENT_KERNEL), .gate = {0}};

    tell(&cast.client, DO_CONNECT, cast.server.pid, 0, 0);
    CHECK_EQ(tell(&cast.client, DO_FORWARD, DO_COUNT, 0, 0), 1);
    cast.gate = connection_between(cast.client.pid, &cast.server);
    CHECK(cast.gate.is_gate);
    return cast;
}

static void dismiss(struct cast *cast, struct puppet *culprit, const char *reason)
{
    struct puppet *all[] = {&cast->client, &cast->server, &cast->stranger};

    if (culprit)
        CHECK(puppet_died(culprit, reason));
    if (culprit != &cast->server)
        CHECK_EQ(tell(&cast->server, DO_COUNT, 0, 0, 0), 2);
    for (size_t i = 0; i < 3; i++) {
        if (all[i] == culprit)
            continue;
        CHECK(puppet_is_well(all[i]));
        puppet_stop(all[i]);
    }
}

/* Pages like the kernel's for that connection, since nobody can read the real ones. */
static struct gate_connection look_alike(const struct connection_info *info)
{
    static uint8_t pages[2][PAGE_BYTES];
    struct gate_connection gate = {.client = {pages[0], .uses = info->client_uses},
                                   .server = {pages[1], .uses = info->server_uses},
                                   .index_word = THREAD_INDEX};

    CHECK(gate_write_gates(&gate));
    return gate;
}

size_t server_tail(const struct connection_info *info)
{
    return look_alike(info).server.tail;
}

static size_t wrpkru_offset(const struct connection_info *info, bool in_server)
{
    struct gate_connection gate = look_alike(info);
    enum forbidden kind;

    return scan_find(in_server ? gate.server.page : gate.client.page, PAGE_BYTES, 0, &kind);
}

TEST(a_domain_cannot_read_or_write_another)
{
    for (enum order order = DO_READ; order <= DO_WRITE; order++) {
        struct cast cast = assemble();
        struct process_info thief = puppet_info(&cast.stranger);
        struct process_info owner = puppet_info(&cast.server);
        long address = tell(&cast.server, DO_SECRET_ADDRESS, 0, 0, 0);
        char reason[CRASH_REASON_BYTES];

        snprintf(
            reason, sizeof(reason),
            "protection-key fault: %s (key %u) tried to %s 0x%lx, which belongs to %s (key %u)",
            thief.name, (unsigned)thief.key, order == DO_READ ? "read" : "write", address,
            owner.name, (unsigned)owner.key);
        CHECK_EQ(tell(&cast.stranger, order, (uint64_t)address, 1, 0), -EOWNERDEAD);
        dismiss(&cast, &cast.stranger, reason);
    }
}

TEST(a_domain_cannot_read_or_write_the_kernel)
{
    static const uintptr_t targets[] = {KERNEL_IMAGE, DIRECT_MAP, CPU_STATE};

    for (size_t i = 0; i < sizeof(targets) / sizeof(*targets); i++) {
        for (enum order order = DO_READ; order <= DO_WRITE; order++) {
            struct puppet thief = puppet_start(PLACEMENT_KERNEL);
            CHECK_EQ(tell(&thief, order, targets[i], 1, 0), -EOWNERDEAD);
            CHECK(puppet_died(&thief, "belongs to the kernel (key 0)"));
        }
    }
}

TEST(a_domain_cannot_change_the_thread_index)
{
    struct puppet thief = puppet_start(PLACEMENT_KERNEL);

    CHECK_EQ(tell(&thief, DO_READ, THREAD_INDEX, 0, 0),
             ((long)thread_index() << AREA_SHIFT) + SLOT_THREADS - SLOT_FORKED_THREADS);
    CHECK_EQ(tell(&thief, DO_WRITE, THREAD_INDEX, 0, 0), -EOWNERDEAD);
    CHECK(puppet_died(&thief, "tried to write"));
}

TEST(processes_in_different_spaces_cannot_see_each_other)
{
    for (unsigned pair = 0; pair < PLACEMENT_COUNT * (PLACEMENT_COUNT - 1); pair++) {
        struct puppet thief = puppet_start(pair / 2);
        struct puppet owner = puppet_start((pair / 2 + 1 + pair % 2) % PLACEMENT_COUNT);
        long address = tell(&owner, DO_SECRET_ADDRESS, 0, 0, 0);

        CHECK(puppet_is_well(&owner));
        CHECK_EQ(tell(&thief, DO_READ, (uint64_t)address, 0, 0), -EOWNERDEAD);
        CHECK(puppet_died(&thief, "in another process"));
        puppet_stop(&owner);
    }
}

static void note_index_and_wait(volatile uint32_t *index)
{
    *index = thread_index();
    usys_sleep(DEADLINE_NEVER);
}

/* The kernel takes a record for proof that the thread's CPU has flushed, and has to be paused. */
TEST(a_process_cannot_make_a_record_for_a_thread_that_has_never_visited)
{
    static volatile uint32_t index;
    struct puppet puppet = puppet_start(PLACEMENT_USER);

    CHECK(usys_thread_create((uintptr_t)note_index_and_wait, (uintptr_t)&index) >= 0);
    while (!index)
        usys_yield();
    uintptr_t area = puppet_info(&puppet).slot + SLOT_THREADS + (uintptr_t)index * AREA_BYTES;
    REQUIRE(tell(&puppet, DO_READ, area + AREA_RECORD, 0, 0) == -EOWNERDEAD);
    CHECK(puppet_died(&puppet, "where nothing is mapped"));
}

TEST(a_domain_cannot_read_its_own_gates_token)
{
    struct cast cast = assemble();

    CHECK_EQ(tell(&cast.client, DO_READ, cast.gate.client_entry, 0, 0), -EOWNERDEAD);
    dismiss(&cast, &cast.client, "protection-key fault");
}

TEST(the_kernel_will_not_read_a_gate_for_a_domain)
{
    place_self(PLACEMENT_KERNEL);
    struct puppet server = puppet_start(PLACEMENT_KERNEL);
    CHECK_EQ(usys_console_write((void *)server.connection.entry, 64), -EFAULT);
    CHECK_EQ(usys_log((char *)slot_base() + SLOT_SYSCALL, 64), -EFAULT);
    CHECK_EQ(usys_futex_wait((uint32_t *)server.connection.entry, 0, DEADLINE_NOW, 0), -EFAULT);
    puppet_stop(&server);
    place_self(PLACEMENT_USER);
}

TEST(a_stranger_that_calls_a_gate_dies)
{
    struct cast cast = assemble();

    CHECK_EQ(tell(&cast.stranger, DO_CALL, cast.gate.client_entry, DO_COUNT, 0), -EOWNERDEAD);
    dismiss(&cast, &cast.stranger, "protection-key fault");
}

TEST(a_stranger_that_uses_anothers_syscall_page_dies)
{
    struct cast cast = assemble();
    uintptr_t page = puppet_info(&cast.server).slot + SLOT_SYSCALL;

    CHECK_EQ(tell(&cast.stranger, DO_CALL, page, 0, 0), -EOWNERDEAD);
    dismiss(&cast, &cast.stranger, "protection-key fault");
}

TEST(a_stranger_that_jumps_to_a_wrpkru_dies)
{
    for (int attempt = 0; attempt < 4; attempt++) {
        struct cast cast = assemble();
        bool back = attempt & 1;
        uintptr_t site = (back ? cast.gate.server_entry : cast.gate.client_entry) +
                         wrpkru_offset(&cast.gate, back);
        unsigned key = puppet_info(back ? &cast.client : &cast.server).key;

        CHECK_EQ(tell(&cast.stranger, DO_JUMP_AS, site, attempt & 2 ? 0 : gate_pkru(key), 0),
                 -EOWNERDEAD);
        dismiss(&cast, &cast.stranger, "failed a gate's check");
    }
}

TEST(a_server_cannot_return_to_a_client_that_is_not_waiting)
{
    struct cast cast = assemble();

    /* It clears its own record on the way, so the kernel has only its caller's word: an error. */
    CHECK_EQ(tell(&cast.server, DO_CALL, cast.gate.server_entry + server_tail(&cast.gate), 0, 0),
             -EOWNERDEAD);
    dismiss(&cast, NULL, NULL);
}

TEST(a_lying_record_gets_nobody_else_killed)
{
    for (uint32_t link = 0; link < 4; link++) {
        struct cast cast = assemble();

        CHECK_EQ(tell(&cast.client, DO_FORWARD, DO_MIX, 0, 0), 0);
        CHECK_EQ(tell(&cast.client, DO_SET_RECORD, link, 3 - link, true), -EOWNERDEAD);
        dismiss(&cast, &cast.client, "invalid instruction");
    }
}

TEST(a_key_that_changes_hands_opens_nothing_of_its_old_owner)
{
    struct puppet old = puppet_start(PLACEMENT_KERNEL);
    unsigned key = puppet_info(&old).key;
    long address = tell(&old, DO_SECRET_ADDRESS, 0, 0, 0);

    CHECK(puppet_is_well(&old));
    place(old.pid, PLACEMENT_USER);
    struct puppet heir = puppet_start(PLACEMENT_KERNEL);
    CHECK_EQ(puppet_info(&heir).key, key);
    place(old.pid, PLACEMENT_KERNEL);
    CHECK(puppet_is_well(&old));
    CHECK_EQ(usys_system_audit(), 0);
    CHECK_EQ(tell(&heir, DO_READ, (uint64_t)address, 0, 0), -EOWNERDEAD);
    CHECK(puppet_died(&heir, "protection-key fault"));
    puppet_stop(&old);
}
