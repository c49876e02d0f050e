#include "power.h"

#include <string.h>

#include <chcore/proto/fs.h>

#include "report.h"
#include "units.h"

#define SYNC_SECONDS 60

static long connect_to_fs(ipc_struct_t *connection)
{
    for_each_process(process) {
        if (!process->ended && strcmp(process->service, FS_SERVICE) == 0)
            return ipc_register_client(connection, process->group, 0);
    }
    return -ENOENT;
}

static void sync_files(void)
{
    ipc_struct_t connection;

    lock_acquire(&table_lock);
    long result = connect_to_fs(&connection);
    lock_release(&table_lock);
    if (result == 0)
        result = fs_call_sync_all(&connection, NULL, NULL, NULL);
    if (result < 0 && result != -ENOENT)
        log_line("files may be lost: cannot sync: %s", strerror((int)-result));
}

static void sync_thread(uintptr_t unused)
{
    (void)unused;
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
