#include "roles.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chcore/process.h>

#include <record.h>

#define MIB (1UL << 20)

static struct call_record *record_of(uint64_t index)
{
    return (void *)(slot_base() + SLOT_THREADS + (index << AREA_SHIFT) + AREA_RECORD);
}

static long touch(size_t size)
{
    volatile char stack[size + 1];

    for (size_t at = size; at >= PAGE_BYTES; at -= PAGE_BYTES)
        stack[at] = 1;
    return stack[0] = 0;
}

static long serve(uint64_t operation, uint64_t word, uint64_t w2 __unused, uint64_t w3 __unused,
                  badge_t badge)
{
    if (operation == CALL_TOUCH)
        return touch(word);
    return usys_cap_close(ipc_get_msg_cap(badge_endpoint(badge), 0));
}

/* Pretends that a thread which has nothing to do with this process is in a call from it. */
static int scribble(uint64_t index)
{
    ipc_struct_t server;

    if (service_connect(&server, SERVER, 0))
        return 1;
    record_of(index)->waiting = server.endpoint + 1;
    return 0;
}

/* Whatever is granted must be there when it is touched. */
static void use_mapping(cap_t pmo, size_t size)
{
    struct map_request request = {.size = size, .pmo = pmo, .flags = VM_READ | VM_WRITE};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    if (address < 0)
        return;
    ((volatile char *)address)[0] = ((volatile char *)address)[size - 1] = 1;
    usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)address + MIB, PAGE_BYTES);
}

static void call_servers(uintptr_t unused __unused)
{
    ipc_struct_t server;
    int ends[2];
    int fd = open("/tmp/accounts", O_WRONLY | O_CREAT, 0666);

    if (write(fd, "x", 1) == 1)
        fsync(fd);
    if (pipe(ends) == 0)
        write(ends[1], "x", 1);
    socket(AF_INET, SOCK_STREAM, 0);
    if (service_connect(&server, SERVER, 0) == 0) {
        ipc_set_msg_cap(server.endpoint, 0, (cap_t)usys_notification_create(), RIGHTS_ALL);
        ipc_call_words(&server, CALL_TAKE_OFFER, 0, 0, 0);
    }
    usys_thread_exit();
}

/* Asks for memory in every way there is, and goes on whatever is refused. */
static int work(uint32_t refused_request)
{
    usys_memory_refuse(refused_request);
    use_mapping(PMO_ANONYMOUS, 2 * MIB + PAGE_BYTES);
    use_mapping((cap_t)usys_pmo_create(2 * MIB), 2 * MIB);
    usys_thread_join((cap_t)usys_thread_create((uintptr_t)call_servers, 0), DEADLINE_NEVER);
    process_migrate(NULL, current_ring() ? PLACEMENT_KERNEL : PLACEMENT_USER, NULL, NULL);

    struct spawn_options options = {
        .program = "true", .placement = current_ring() ? PLACEMENT_USER : PLACEMENT_KERNEL};
    if (process_spawn(&options, NULL) > 0)
        process_wait(PROCESS_ANY_CHILD, DEADLINE_NEVER, NULL);
    return usys_memory_refuse(0) ? STATUS_NOT_REFUSED : 0;
}

static void visit(uintptr_t server)
{
    if (ipc_call_words((const ipc_struct_t *)server, CALL_TOUCH, 4 * MIB, 0, 0) == 0)
        usys_sleep(DEADLINE_NEVER);
    _exit(1);
}

/* Sends thread after thread to use much stack in the server. It should be ended for that. */
static int crowd(void)
{
    static ipc_struct_t server;

    if (service_connect(&server, SERVER, 0))
        return 1;
    while (usys_thread_create((uintptr_t)visit, (uintptr_t)&server) >= 0)
        usys_yield();
    return (int)usys_sleep(clock_now() + 20000000000);
}

int play(const char *role, long argument)
{
    if (!strcmp(role, "server"))
        return service_register(SERVER, serve, 0, NULL) ? 1 : (int)usys_thread_exit();
    if (!strcmp(role, "scribbler"))
        return scribble((uint64_t)argument);
    return strcmp(role, "crowd") ? work((uint32_t)argument) : crowd();
}
