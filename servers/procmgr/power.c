#include "power.h"

#include <string.h>

#include <chcore/proto/fs.h>

#include "report.h"
#include "table.h"

#define SYNC_SECONDS 60

static void sync_files(void)
{
    ipc_struct_t connection;

    lock_acquire(&table_lock);
    const struct process *fs = table_server(FS_SERVICE);
    long result = fs ? ipc_register_client(&connection, fs->group, 0) : -ENOENT;
    lock_release(&table_lock);
    if (result == 0)
        result = fs_call_sync_all(&connection, NULL, NULL, NULL);
    if (result < 0 && result != -ENOENT)
        log_line("files may be lost: cannot sync: %s", strerror((int)-result));
}

static void sync_thread(uintptr_t unused __unused)
{
    sync_files();
    usys_thread_exit();
}

long power_off(int status)
{
    /* On a thread of its own, so that a server that hangs cannot keep the machine on. */
    long thread = usys_thread_create((uintptr_t)sync_thread, 0);

    if (thread < 0)
        sync_files();
    else if (usys_thread_join((cap_t)thread, deadline_after(SYNC_SECONDS * NS_PER_SECOND)) ==
             -ETIMEDOUT)
        log_line("files may be lost: fs did not sync in %d seconds", SYNC_SECONDS);
    return usys_power_off(status);
}

long procmgr_serve_power_off(struct ipc_request *call, const struct procmgr_status *request,
                             struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    bool permitted = table_caller_is_admin(call->badge);
    lock_release(&table_lock);
    return permitted ? power_off(request->status & 0xff) : -EPERM;
}
