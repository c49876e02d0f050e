#include "power.h"

#include <string.h>

#include <chcore/proto/fs.h>
#include <uapi/console.h>

#include "report.h"
#include "units.h"

#define SYNC_SECONDS 60
#define STATUS_FILES_LOST 74 /* EX_IOERR of <sysexits.h> */
#define DISK_DRIVER "virtio-blk"

static long sync_result = -ETIMEDOUT; /* until there is an answer */

static void sync_files(void)
{
    ipc_struct_t connection;

    lock_acquire(&table_lock);
    const struct process *fs = table_server(FS_SERVICE);
    long result = fs ? ipc_register_client(&connection, fs->group, 0) : -ENOENT;
    lock_release(&table_lock);
    if (result == 0)
        result = fs_call_last_sync(&connection, NULL, NULL, NULL);
    __atomic_store_n(&sync_result, result, __ATOMIC_RELAXED);
}

static void sync_thread(uintptr_t unused __unused)
{
    sync_files();
    usys_thread_exit();
}

/* Whether the system was set up with files that are meant to outlast it. */
static bool has_disk(void)
{
    lock_acquire(&table_lock);
    const struct unit *driver = unit_named(DISK_DRIVER);
    bool result = driver && driver->starts && unit_named(FS_SERVICE);
    lock_release(&table_lock);
    return result;
}

long power_off(int status)
{
    /* On a thread of its own, so that a server that hangs cannot keep the machine on. */
    long thread = usys_thread_create((uintptr_t)sync_thread, 0);

    if (thread < 0)
        sync_files();
    else
        usys_thread_join((cap_t)thread, deadline_after(SYNC_SECONDS * NS_PER_SECOND));

    /* EIO is the server's own word that it has lost something. */
    long result = __atomic_load_n(&sync_result, __ATOMIC_RELAXED);
    if (result == -EIO || (result < 0 && has_disk())) {
        log_line("files may be lost: cannot sync: %s",
                 result == -ENOENT ? "fs is not running" : strerror((int)-result));
        status = status ? status : STATUS_FILES_LOST;
    }
    return usys_power_off(status);
}

static void await_request(uintptr_t seen)
{
    while (!(seen & BREAK_POWER_OFF))
        seen = (uintptr_t)usys_console_wait_break(seen, DEADLINE_NEVER);
    power_off(0);
}

long power_watch(void)
{
    return usys_thread_create((uintptr_t)await_request, 0);
}

long procmgr_serve_power_off(struct ipc_request *call, const struct procmgr_status *request,
                             struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    bool permitted = table_caller_is_admin(call->badge);
    lock_release(&table_lock);
    return permitted ? power_off(request->status & 0xff) : -EPERM;
}
