#include <string.h>

#include <chcore/proto/procmgr.h>

#include "fuzz.h"

#define MOST_OPERATIONS 26

static size_t write_payload(uint64_t *seed, char *payload)
{
    static const char *const words[] = {"a",  "b",      "a/b",    "/a",   "/",
                                        "..", "/tmp/a", "/tmp/b", "true", "socket"};
    size_t length = 0;

    for (uint64_t parts = draw(seed) % 3; parts; parts--) {
        const char *word = words[draw(seed) % (sizeof(words) / sizeof(*words))];
        memcpy(payload + length, word, strlen(word) + 1);
        length += strlen(word) + draw(seed) % 2;
    }
    return draw(seed) % 4 ? length : draw(seed) % 2 * IPC_PAYLOAD_BYTES + draw(seed) % 5000 - 2;
}

static uint64_t draw_word(uint64_t *seed)
{
    return draw(seed) % 2 ? draw_number(seed)
                          : (uint32_t)draw_number(seed) | draw_number(seed) << 32;
}

/* What the shell starts may end, stop or copy itself, end other processes, and end the run. */
static bool would_end_the_test(uint64_t operation)
{
    return operation == procmgr_op_kill || operation == procmgr_op_power_off ||
           operation == procmgr_op_send_signal || operation == procmgr_op_stop ||
           operation == procmgr_op_timer || operation == procmgr_op_fork;
}

long fuzz_server(uint64_t *seed, const ipc_struct_t *server, bool is_procmgr)
{
    uint64_t operation = draw(seed) % (is_procmgr ? procmgr_operation_count + 2 : MOST_OPERATIONS);
    uint64_t *request = ipc_get_msg_data(ipc_endpoint_msg(server->endpoint));

    if (is_procmgr && would_end_the_test(operation))
        operation = procmgr_operation_count;
    for (size_t i = 0; i < 12; i++)
        request[i] = draw_word(seed);
    uint64_t in_length = (uint32_t)write_payload(seed, ipc_payload_area(server));
    uint64_t capacity = draw(seed) % 4 ? draw(seed) % 3 * PAGE_BYTES : draw_number(seed);
    long result =
        ipc_call_words(server, operation, in_length | capacity << 32, request[0], request[1]);
    remember(result);
    return result;
}
