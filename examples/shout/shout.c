#include <ctype.h>

#include "shout.h"

IPC_SERVER(shout, SHOUT_CALLS)

/* The client can change the text meanwhile. That is harmless here: no decision rests on it. */
static void capitalize(unsigned char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text[i] = (unsigned char)toupper(text[i]);
}

long shout_serve_payload(struct ipc_request *call, const struct ipc_none *request __unused,
                         struct ipc_none *reply __unused)
{
    if (call->in_length > call->out_capacity)
        return -ENOBUFS;
    capitalize(call->payload, call->in_length);
    call->out_length = call->in_length;
    return 0;
}

long shout_serve_pmo(struct ipc_request *call, const struct shout_size *size,
                     struct ipc_none *reply __unused)
{
    if (size->bytes > SHOUT_PMO_MAX)
        return -EMSGSIZE;
    cap_t pmo = ipc_get_msg_cap(badge_endpoint(call->badge), 0);
    if (pmo < 0)
        return pmo;

    /* The kernel refuses what is not a writable pmo of that size. A mapping outlives the cap. */
    size_t mapped = (size->bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    long address = map_pmo(pmo, mapped, VM_READ | VM_WRITE);
    usys_cap_close(pmo);
    if (address < 0)
        return address;
    capitalize((unsigned char *)address, size->bytes);
    return usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)address, mapped);
}

int main(void)
{
    MUST(service_register("shout", shout_dispatch, 0, NULL));
    return (int)usys_thread_exit();
}
