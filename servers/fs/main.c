/*
 * The file-system server: /tmp on `ramdisk` and /data on `virtio-blk`. The file system itself is
 * in core/. This folder adds what has to do with clients: handles, offsets, locks and waiting.
 */
#include <pthread.h>
#include <stdio.h>

#include <chcore/service.h>

#include "handle.h"

IPC_SERVER(fs, FS_CALLS)

static void on_client_gone(badge_t badge)
{
    for (struct mount *mount = mounts; mount < mounts + FS_VOLUMES; mount++) {
        lock_acquire(&mount->lock);
        handles_close_owner(mount, badge);
        mount_leave(mount, 0);
    }
}

static void *tending_thread(void *unused __unused)
{
    mounts_tend();
}

int main(void)
{
    pthread_t tender;
    long error = mounts_prepare();

    if (error == 0)
        error = service_register(FS_SERVICE, fs_dispatch, IPC_REPORT_CLOSED, NULL);
    /* The disks admit this process by its name, so they come second. */
    if (error == 0)
        error = -pthread_create(&tender, NULL, tending_thread, NULL);
    if (error < 0) {
        fprintf(stderr, "fs: cannot start: %s\n", service_strerror(error));
        return 1;
    }
    ipc_serve_closed(on_client_gone);
}
