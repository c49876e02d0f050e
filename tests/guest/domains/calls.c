/* One client API in all nine combinations of placements. */
#include "puppet.h"
#include "residue.h"

long call_after(uintptr_t entry, uint64_t order, void (*first)(void));
void make_a_mess(void);
void set_trap_flag(void);
void reset_control_words(void);
long float_sum(void);

#define TIDY_SUM 9

static void in_every_combination(void (*check)(const struct puppet *server))
{
    for_each_placement(ours) {
        for_each_placement(theirs) {
            place_self(ours);
            struct puppet server = puppet_start(theirs);
            check(&server);
            struct connection_info info = connection_between(process_page()->pid, &server);
            bool by_gate = carrier_for(ours, theirs) != BY_KERNEL;
            CHECK_EQ(info.carrier, carrier_for(ours, theirs));
            CHECK_EQ(info.is_gate, by_gate);
            CHECK_EQ(info.gate_calls > 0, by_gate);
            CHECK_EQ(info.kernel_calls > 0, !by_gate);
            puppet_stop(&server);
        }
    }
    place_self(PLACEMENT_USER);
}

static void check_words(const struct puppet *server)
{
    CHECK_EQ(tell(server, DO_MIX, 1ull << 60, ~0ull, 77), mix(1ull << 60, ~0ull, 77));
    CHECK_EQ(badge_pid((badge_t)tell(server, DO_BADGE, 0, 0, 0)), process_page()->pid);
    CHECK_EQ(tell(server, DO_RETURN_EARLY, 123, 0, 0), 123);
    CHECK_EQ(tell(server, DO_EXIT_THREAD, 0, 0, 0), -EPERM);
}

TEST(words_and_badge_reach_the_handler)
{
    in_every_combination(check_words);
}

static void check_buffer(const struct puppet *server)
{
    CHECK(!ipc_create_msg(&server->connection, IPC_MSG_DATA_BYTES + 1));
    ipc_msg_t *msg = ipc_create_msg(&server->connection, IPC_MSG_DATA_BYTES);
    unsigned char *data = ipc_get_msg_data(msg);
    size_t right = 0;

    for (size_t i = 0; i < IPC_MSG_DATA_BYTES; i++)
        data[i] = (unsigned char)(i % 251);
    CHECK_EQ(ipc_call(&server->connection, DO_INCREMENT_BYTES, msg), IPC_MSG_DATA_BYTES);
    for (size_t i = 0; i < IPC_MSG_DATA_BYTES; i++)
        right += data[i] == i % 251 + 1;
    CHECK_EQ(right, IPC_MSG_DATA_BYTES);
    ipc_destroy_msg(msg);
}

TEST(a_whole_buffer_is_shared)
{
    in_every_combination(check_buffer);
}

static void check_caps(const struct puppet *server)
{
    uint32_t endpoint = server->connection.endpoint;
    struct map_request request = {
        .size = PAGE_BYTES, .pmo = (cap_t)usys_pmo_create(PAGE_BYTES), .flags = VM_READ | VM_WRITE};
    long *ours = (long *)usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    *ours = 4242;
    CHECK_EQ(tell(server, DO_MAP_OFFERED, VM_READ, 0, 0), -ENOENT);
    CHECK_EQ(ipc_set_msg_cap(endpoint, 0, request.pmo, RIGHT_READ), 0);
    CHECK_EQ(tell(server, DO_MAP_OFFERED, VM_READ | VM_WRITE, 0, 0), -EACCES);
    CHECK_EQ(ipc_set_msg_cap(endpoint, 0, request.pmo, RIGHT_READ), 0);
    long theirs = tell(server, DO_MAP_OFFERED, VM_READ, 0, 0);
    CHECK_EQ(tell(server, DO_READ, (uint64_t)theirs, 0, 0), 4242);
    CHECK_EQ(ipc_set_msg_cap(endpoint, 0, server->connection.cap, RIGHTS_ALL), -EPERM);
    usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)ours, PAGE_BYTES);
    usys_cap_close(request.pmo);

    CHECK_EQ(tell(server, DO_OFFER_BELL, 0, 0, 0), 0);
    cap_t bell = ipc_get_msg_cap(endpoint, 1);
    CHECK_EQ(ipc_get_msg_cap(endpoint, 1), -ENOENT);
    CHECK_EQ(usys_notification_wait(bell, DEADLINE_NOW), -EACCES);
    CHECK_EQ(tell(server, DO_HEAR_BELL, 0, 0, 0), -ETIMEDOUT);
    CHECK_EQ(usys_notify(bell), 0);
    CHECK_EQ(tell(server, DO_HEAR_BELL, 0, 0, 0), 0);
    usys_cap_close(bell);
}

TEST(capabilities_pass_both_ways_with_the_rights_given)
{
    in_every_combination(check_caps);
}

static void check_state(const struct puppet *server)
{
    CHECK_EQ(tell(server, DO_MAKE_A_MESS, 0, 0, 0), 1);
    CHECK_EQ(float_sum(), TIDY_SUM);

    long sum = call_after(server->connection.entry, DO_FLOAT, make_a_mess);
    unsigned ours = __builtin_ia32_stmxcsr();
    reset_control_words();
    CHECK_EQ(sum, TIDY_SUM);
    CHECK_EQ(ours, 0x2000);
    CHECK_EQ(call_after(server->connection.entry, DO_FLOAT, set_trap_flag), TIDY_SUM);
}

TEST(neither_side_inherits_flags_or_floating_point_state)
{
    in_every_combination(check_state);
}

static void check_residue(const struct puppet *server)
{
    for (enum residue_way way = 0; way < RESIDUE_WAYS; way++) {
        residue_leave(way);
        long own = residue_found();
        reset_control_words();
        CHECK(own & FOUND_VALUE);

        residue_leave(way);
        long by_server = tell(server, DO_FIND_RESIDUE, 0, 0, 0);
        long kept = residue_found();
        reset_control_words();
        CHECK_EQ(by_server, 0);
        CHECK_EQ(kept & FOUND_FLAGS, own & FOUND_FLAGS);

        tell(server, DO_LEAVE_RESIDUE, way, 0, 0);
        CHECK_EQ(residue_found(), 0);
    }
}

TEST(no_x87_value_flag_or_pointer_crosses_and_a_caller_keeps_its_flags)
{
    in_every_combination(check_residue);
}

TEST(a_server_that_crashes_leaves_nothing_in_the_x87_unit)
{
    for_each_placement(placement) {
        struct puppet server = puppet_start(placement);

        place_self(placement);
        reset_control_words();
        long result = tell(&server, DO_LEAVE_RESIDUE, RESIDUE_INEXACT, true, 0);
        CHECK_EQ(residue_found(), 0);
        CHECK_EQ(result, -EOWNERDEAD);
        CHECK(puppet_died(&server, ""));
    }
    place_self(PLACEMENT_USER);
}

TEST(printing_a_number_leaves_no_x87_flag_for_calls_to_carry)
{
    volatile double third = 1.0 / 3;
    char text[8];

    reset_control_words();
    snprintf(text, sizeof(text), "%.2f", third);
    CHECK_EQ(residue_found() & FOUND_X87_FLAGS, 0);
    CHECK_STR(text, "0.33");
}

static void look_for_residue(long *found)
{
    *found = residue_found();
    usys_thread_exit();
}

TEST(a_new_thread_finds_nothing_in_the_x87_unit)
{
    long found = -1;

    residue_leave(RESIDUE_INEXACT);
    cap_t thread = (cap_t)usys_thread_create((uintptr_t)look_for_residue, (uintptr_t)&found);
    CHECK_EQ(usys_thread_join(thread, DEADLINE_NEVER), 0);
    usys_cap_close(thread);
    reset_control_words();
    CHECK_EQ(found, 0);
}

TEST(a_chain_cannot_enter_a_process_twice)
{
    for_each_placement(placement) {
        struct puppet first = puppet_start(placement);
        struct puppet second = puppet_start(placement);

        CHECK(tell(&first, DO_CONNECT, second.pid, 0, 0) > 0);
        CHECK(tell(&second, DO_CONNECT, first.pid, 0, 0) > 0);
        CHECK_EQ(tell(&first, DO_FORWARD, DO_FORWARD, DO_COUNT, 0), -EDEADLK);
        CHECK_EQ(tell(&second, DO_FORWARD, DO_COUNT, 0, 0), 1);
        puppet_stop(&first);
        puppet_stop(&second);
    }
}

/* The system's servers hold keys too, and must make room. */
TEST(fifteen_domains_share_memory_and_a_sixteenth_is_refused)
{
    struct puppet puppets[MAX_DOMAINS];
    long words[MAX_DOMAINS];
    cap_t pmo = (cap_t)usys_pmo_create(PAGE_BYTES);
    struct process_entry entry;
    uint32_t evicted[MAX_DOMAINS];
    size_t evictions = 0;
    unsigned keys = 0;

    for (long pid = 0; (pid = process_next((uint32_t)pid, &entry)) > 0;)
        if (entry.info.placement == PLACEMENT_KERNEL)
            place(evicted[evictions++] = (uint32_t)pid, PLACEMENT_USER);
    for (size_t i = 0; i < MAX_DOMAINS; i++) {
        puppets[i] = puppet_start(PLACEMENT_KERNEL);
        keys |= 1u << puppet_info(&puppets[i]).key;
        ipc_set_msg_cap(puppets[i].connection.endpoint, 0, pmo, RIGHTS_ALL);
        words[i] = tell(&puppets[i], DO_MAP_OFFERED, VM_READ | VM_WRITE, 0, 0);
    }
    CHECK_EQ(keys, 0xfffe);
    for (size_t i = 0; i < MAX_DOMAINS; i++) {
        CHECK_EQ(tell(&puppets[i], DO_READ, (uint64_t)words[i], 0, 0), i);
        tell(&puppets[i], DO_WRITE, (uint64_t)words[i], i + 1, 0);
    }
    CHECK_EQ(process_migrate(NULL, PLACEMENT_KERNEL, NULL, NULL), -ENOSPC);
    CHECK_EQ(current_ring(), 3);
    CHECK_EQ(usys_system_audit(), 0);

    for (size_t i = 0; i < MAX_DOMAINS; i++)
        puppet_stop(&puppets[i]);
    while (evictions)
        place(evicted[--evictions], PLACEMENT_KERNEL);
    usys_cap_close(pmo);
}

TEST(one_client_cannot_take_all_of_a_servers_endpoints)
{
    struct puppet server = puppet_start(PLACEMENT_USER);
    struct puppet other = puppet_start(PLACEMENT_USER);
    ipc_struct_t more[MAX_CONNECTIONS_TO_SERVER];
    char name[PROCESS_NAME_BYTES];
    size_t count = 0;
    long error;

    puppet_name(name, server.pid);
    while (!(error = service_connect(&more[count], name, 0)) &&
           count + 1 < MAX_CONNECTIONS_TO_SERVER)
        count++;
    CHECK_EQ(error, -EMFILE);
    CHECK_EQ(count + 1, MAX_CONNECTIONS_TO_SERVER);
    CHECK(tell(&other, DO_CONNECT, server.pid, 0, 0) > 0);
    while (count)
        ipc_close_connection(&more[--count]);
    puppet_stop(&server);
    puppet_stop(&other);
}
