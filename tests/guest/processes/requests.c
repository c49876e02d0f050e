/* Requests that libc would never send. */
#include <cases.h>
#include <chcore/proto/procmgr.h>
#include <chcore/service.h>
#include <chcore/start.h>

static struct service procmgr = SERVICE(PROCMGR_NAME, 0);

static long spawn_raw(const struct procmgr_spawn *request, const char *bytes, size_t size)
{
    struct ipc_payload payload = {.in = bytes, .in_length = size};
    struct procmgr_verdict verdict = {0};
    long result = procmgr_call_spawn(service_get(&procmgr), request, &verdict, &payload);

    return result < 0 ? result : verdict.result;
}

TEST(malformed_spawns_are_refused)
{
    static char bytes[PROCMGR_PATH_BYTES + START_BLOCK_MAX + 1] = "/bin/true";
    const size_t fitting = PROCMGR_PATH_BYTES + sizeof(struct start_block);
    struct procmgr_spawn request = {0};

    REQUIRE(service_get(&procmgr));
    CHECK_EQ(spawn_raw(&request, bytes, fitting - 1), -EINVAL);
    CHECK_EQ(spawn_raw(&request, bytes, sizeof(bytes)), -EINVAL);
    CHECK_EQ(spawn_raw(&(struct procmgr_spawn){.placement = PLACEMENT_COUNT}, bytes, fitting),
             -EINVAL);
    memset(request.name, 'x', sizeof(request.name));
    CHECK_EQ(spawn_raw(&request, bytes, fitting), -EINVAL);
    memset(bytes, '/', sizeof(bytes));
    CHECK_EQ(spawn_raw(&(struct procmgr_spawn){0}, bytes, fitting), -EINVAL);
}

/* Asks to run the first `size` bytes of `cap`; -1 offers nothing. */
static long spawn_from(cap_t cap, size_t size)
{
    const ipc_struct_t *connection = service_get(&procmgr);
    char *area = ipc_payload_area(connection);
    char *argv[] = {"offered", NULL};
    struct procmgr_verdict verdict = {0};
    long block_size = start_block_build((struct start_block *)(area + PROCMGR_PATH_BYTES),
                                        START_BLOCK_MAX, "/", argv, NULL, NULL, 0);
    struct ipc_payload payload = {.in = area, .in_length = PROCMGR_PATH_BYTES + block_size};

    strlcpy(area, "/nowhere/offered", PROCMGR_PATH_BYTES);
    if (cap >= 0)
        CHECK_EQ(ipc_set_msg_cap(connection->endpoint, 0, cap, RIGHT_READ), 0);
    long result = procmgr_call_spawn_file(connection, &(struct procmgr_spawn_file){.size = size},
                                          &verdict, &payload);
    return result < 0 ? result : verdict.result;
}

TEST(an_offered_program_must_lie_in_its_pmo)
{
    cap_t pmo = (cap_t)usys_pmo_create(PAGE_BYTES);
    cap_t notification = (cap_t)usys_notification_create();

    CHECK_EQ(spawn_from(-1, 0), -EINVAL);
    CHECK_EQ(spawn_from(notification, 0), -EINVAL);
    CHECK_EQ(spawn_from(pmo, PAGE_BYTES + 1), -EINVAL);
    CHECK_EQ(spawn_from(pmo, SIZE_MAX), -EINVAL);
    CHECK_EQ(spawn_from(pmo, PAGE_BYTES), -ENOEXEC);
    usys_cap_close(notification);
    usys_cap_close(pmo);
}

TEST(garbage_is_refused)
{
    const ipc_struct_t *connection = service_get(&procmgr);
    struct procmgr_register registration;
    struct procmgr_name name;
    struct procmgr_migrate move = {.target.pid = PROCMGR_PID, .placement = PLACEMENT_COUNT};
    struct procmgr_migrated moved = {0};

    REQUIRE(connection);
    memset(&registration, 'x', sizeof(registration));
    registration.name[1] = '\0';
    CHECK_EQ(procmgr_call_register(connection, &registration, NULL, NULL), -EINVAL);
    memset(&name, 'x', sizeof(name));
    CHECK_EQ(procmgr_call_lookup(connection, &name, NULL, NULL), -ENOENT);
    procmgr_call_migrate(connection, &move, &moved, NULL);
    CHECK_EQ(moved.verdict.result, -EINVAL);
    memset(move.target.name, 'x', sizeof(move.target.name));
    procmgr_call_migrate(connection, &move, &moved, NULL);
    CHECK_STR(moved.verdict.why.text, "the name is too long");
    CHECK_EQ(ipc_call_words(connection, procmgr_operation_count, 0, 0, 0), -ENOSYS);
    CHECK_EQ(process_find(PROCMGR_NAME, NULL), PROCMGR_PID);
}
