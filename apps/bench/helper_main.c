/* The helper's side: a server with one of a few tiny handlers. */
#include <string.h>
#include <unistd.h>

#include <chcore/process.h>
#include <chcore/service.h>

#include "bench.h"
#include "helper.h"
#include "kv.h"

#define UNUSED __attribute__((unused))

const char *const helper_role_names[HELPER_ROLE_COUNT] = {"empty",  "lean",  "everything", "relay",
                                                          "memory", "store", "cipher"};

static ipc_struct_t next;
static volatile uint64_t *memory;
static size_t memory_words;

static long serve_nothing(UNUSED uint64_t w0, UNUSED uint64_t w1, UNUSED uint64_t w2,
                          UNUSED uint64_t w3, UNUSED badge_t badge)
{
    return 0;
}

static long serve_relay(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3, UNUSED badge_t badge)
{
    long depth = ipc_call_words(&next, w0, w1, w2, w3);
    return depth < 0 ? depth : depth + 1;
}

static long serve_cipher(uint64_t operation, uint64_t bytes, UNUSED uint64_t w2, UNUSED uint64_t w3,
                         badge_t badge)
{
    return kv_serve_cipher(&next, operation, bytes, badge);
}

static long fill_memory(size_t bytes, uint32_t flags)
{
    const struct map_request request = {.size = bytes, .pmo = PMO_ANONYMOUS, .flags = flags};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);
    if (address < 0)
        return address;

    memory = (uint64_t *)address;
    memory_words = bytes / sizeof(*memory);
    for (size_t i = 0; i < memory_words; i += PAGE_BYTES / sizeof(*memory))
        memory[i] = ~i;
    return 0;
}

static long check_memory(void)
{
    for (size_t i = 0; i < memory_words; i += PAGE_BYTES / sizeof(*memory))
        if (memory[i] != ~i)
            return -EIO;
    return 0;
}

static long serve_memory(uint64_t operation, uint64_t bytes, uint64_t flags, UNUSED uint64_t w3,
                         UNUSED badge_t badge)
{
    if (operation == MEMORY_FILL)
        return fill_memory(bytes, VM_READ | VM_WRITE | (flags & VM_SMALL_PAGES));
    return operation == MEMORY_CHECK ? check_memory() : -ENOSYS;
}

/* A closed connection would not do as the sign: bench may be killed before it has connected. */
static bool bench_is_alive(void)
{
    struct process_entry self;
    struct process_entry parent;

    /* An orphan's parent is procmgr, which alone has none. */
    return process_describe(process_page()->pid, &self) >= 0 &&
           process_describe(self.parent, &parent) >= 0 && parent.parent != 0;
}

bool helper_main(int argc, char **argv)
{
    static ipc_handler *const handlers[HELPER_ROLE_COUNT] = {
        [HELPER_EMPTY] = serve_nothing,      [HELPER_LEAN] = serve_nothing,
        [HELPER_EVERYTHING] = serve_nothing, [HELPER_RELAY] = serve_relay,
        [HELPER_MEMORY] = serve_memory,      [HELPER_STORE] = kv_serve_store,
        [HELPER_CIPHER] = serve_cipher,
    };

    unsigned role = 0;
    while (argc > 0 && role < HELPER_ROLE_COUNT && strcmp(argv[0], helper_role_names[role]) != 0)
        role++;
    bool has_next = role == HELPER_RELAY || role == HELPER_CIPHER;
    if (role == HELPER_ROLE_COUNT || argc != (has_next ? 3 : 2))
        return complain("--helper is for bench's own use");

    long error = has_next ? service_connect(&next, argv[2], 0) : 0;
    if (error >= 0)
        error = service_register(argv[1], handlers[role],
                                 role == HELPER_LEAN ? IPC_KEEP_REGISTERS : 0, NULL);
    if (error < 0)
        return complain("%s cannot serve: %s", argv[1], service_strerror(error));
    do
        sleep(1);
    while (bench_is_alive());
    return true;
}
