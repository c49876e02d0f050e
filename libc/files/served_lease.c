#include "files/served_lease.h"

/* A page costs about as much to set up as this many calls. */
#define CALLS_BEFORE_PAGE 16

void lease_unmap(struct fs_lease *page)
{
    usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)page, PAGE_BYTES);
}

static void offer_page(struct served_file *file, cap_t pmo)
{
    const ipc_struct_t *fs = &file->link->connection;
    struct map_request request = {.size = PAGE_BYTES, .pmo = pmo, .flags = VM_READ | VM_WRITE};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    if (address < 0)
        return;
    if (ipc_set_msg_cap(fs->endpoint, 0, pmo, RIGHT_READ | RIGHT_WRITE) >= 0 &&
        fs_call_lease_page(fs, &(struct fs_handle){file->handle, 0}, NULL, NULL) == 0)
        __atomic_store_n(&file->lease, (struct fs_lease *)address, __ATOMIC_RELEASE);
    else
        lease_unmap((struct fs_lease *)address);
}

void lease_count_call(struct served_file *file)
{
    if (__atomic_add_fetch(&file->lock_calls, 1, __ATOMIC_RELAXED) != CALLS_BEFORE_PAGE)
        return;

    cap_t pmo = (cap_t)usys_pmo_create(PAGE_BYTES);
    if (pmo < 0)
        return;
    offer_page(file, pmo);
    usys_cap_close(pmo);
}
