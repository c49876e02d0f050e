#include "bulletin.h"

static cap_t pmo;
static struct bulletin_page *page;

IPC_SERVER(bulletin, BULLETIN_CALLS)

long bulletin_serve_open(struct ipc_request *call, const struct ipc_none *request __unused,
                         struct ipc_none *reply __unused)
{
    __atomic_add_fetch(&page->readers, 1, __ATOMIC_RELAXED);
    return ipc_set_msg_cap(badge_endpoint(call->badge), 0, pmo, RIGHT_READ);
}

int main(void)
{
    /* Calls may come as soon as the name is registered, so that is done last. */
    pmo = (cap_t)MUST(usys_pmo_create(PAGE_BYTES));
    page = (struct bulletin_page *)MUST(map_pmo(pmo, PAGE_BYTES, VM_READ | VM_WRITE));
    MUST(service_register("bulletin", bulletin_dispatch, 0, NULL));
    return (int)usys_thread_exit();
}
