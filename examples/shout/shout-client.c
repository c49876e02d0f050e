#include "shout.h"

#define LONG_TEXT_BYTES (1 << 20)

static void by_payload(const ipc_struct_t *server)
{
    /* Text that is written straight into the connection's buffer is never copied. */
    char *text = ipc_payload_area(server);
    struct ipc_payload payload = {
        .in = text,
        .in_length = strlcpy(text, "hello", IPC_PAYLOAD_BYTES),
        .out = text,
        .out_capacity = IPC_PAYLOAD_BYTES,
    };

    MUST(shout_call_payload(server, NULL, NULL, &payload));
    printf("payload: %.*s\n", (int)payload.out_length, text);
}

static void by_pmo(const ipc_struct_t *server)
{
    cap_t pmo = (cap_t)MUST(usys_pmo_create(LONG_TEXT_BYTES));
    char *text = (char *)MUST(map_pmo(pmo, LONG_TEXT_BYTES, VM_READ | VM_WRITE));

    memset(text, 'a', LONG_TEXT_BYTES - 1);
    MUST(ipc_set_msg_cap(server->endpoint, 0, pmo, RIGHT_READ | RIGHT_WRITE));
    MUST(shout_call_pmo(server, &(struct shout_size){LONG_TEXT_BYTES}, NULL, NULL));
    printf("pmo: %zu capitals\n", strspn(text, "A"));
}

int main(void)
{
    ipc_struct_t server;

    MUST(service_connect(&server, "shout", 0));
    by_payload(&server);
    by_pmo(&server);
    return 0;
}
