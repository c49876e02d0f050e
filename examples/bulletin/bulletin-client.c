#include "bulletin.h"

static cap_t open_bulletin(const ipc_struct_t *server)
{
    MUST(bulletin_call_open(server, NULL, NULL, NULL));
    return (cap_t)MUST(ipc_get_msg_cap(server->endpoint, 0));
}

int main(void)
{
    ipc_struct_t server;

    MUST(service_connect(&server, "bulletin", 0));
    cap_t pmo = open_bulletin(&server);
    const volatile struct bulletin_page *page = (void *)MUST(map_pmo(pmo, PAGE_BYTES, VM_READ));
    printf("readers: %lu\n", page->readers);

    usys_cap_close(open_bulletin(&server));
    printf("readers, through the same mapping: %lu\n", page->readers);

    long writable = map_pmo(pmo, PAGE_BYTES, VM_READ | VM_WRITE);
    printf("a writable mapping is %s\n", writable < 0 ? "refused" : "allowed");
    return 0;
}
