#include "mount.h"

#include <stdio.h>
#include <string.h>

#include <chcore/clock.h>
#include <chcore/secret.h>
#include <chcore/service.h>

#include "handle.h"
#include "seed.h"
#include "views.h"

#define SYNC_DELAY_NS (5 * NS_PER_SECOND)

/* Inlined, such a function would cost every call some registers and a larger frame. */
#define RARE __attribute__((cold, noinline))

static const struct {
    const char *point;
    const char *service;
} places[FS_VOLUMES] = {
    [FS_TMP] = {"/tmp", "ramdisk"},
    [FS_DATA] = {"/data", "virtio-blk"},
};

struct mount mounts[FS_VOLUMES];
static cap_t changes; /* a notification */
static bool without_page_cache;

static int64_t now_ns(void)
{
    return (int64_t)clock_unix_ns();
}

static void report(const struct mount *mount, const char *what, const char *reason)
{
    char line[2 * VOLUME_REASON_BYTES];
    int length =
        snprintf(line, sizeof(line), "%s %s: %s", places[mount - mounts].point, what, reason);

    usys_log(line, (size_t)length);
}

RARE static long attach(struct mount *mount)
{
    char reason[VOLUME_REASON_BYTES];
    bool had_died = mount->disk.has_died;
    long error = disk_connect(&mount->disk, places[mount - mounts].service);

    if (error == -ENOENT || error == -ENODEV)
        return -ENODEV;
    if (error < 0) {
        if (error != -ECANCELED)
            report(mount, "cannot reach its disk", service_strerror(error));
        return -EIO;
    }

    /* A restarted server finds /tmp as its predecessor left it. */
    bool is_new = mount == &mounts[FS_TMP] && disk_is_blank(&mount->disk) &&
                  volume_format(&mount->disk.device, secret_word(), now_ns()) == 0;
    mount->volume = volume_mount(&mount->disk.device, now_ns, reason);
    if (!mount->volume) {
        report(mount, "is refused", reason);
        /* Only a fault of the image itself would be the same next time. */
        mount->is_refused = !mount->disk.has_failed && strcmp(reason, VOLUME_NO_MEMORY) != 0;
        disk_disconnect(&mount->disk);
        return -EIO;
    }
    /* The system has recovered from a driver's death. A disk that gave an error is another matter.
     */
    if (had_died)
        mount->has_lost_changes = false;
    if (is_new)
        seed_volume(mount->volume, places[FS_TMP].point);
    volume_set_page_cache(mount->volume, !__atomic_load_n(&without_page_cache, __ATOMIC_RELAXED));
    return 0;
}

/* What was not synced is lost, as in a power failure. The next call by name mounts it again. */
RARE static void abandon(struct mount *mount)
{
    report(mount, "has failed", volume_failure(mount->volume));
    mount->has_lost_changes |= volume_needs_sync(mount->volume);
    handles_close_all(mount);
    volume_free(mount->volume);
    mount->volume = NULL;
    disk_disconnect(&mount->disk);
}

long mount_enter(uint32_t volume, struct mount **mount)
{
    if (volume >= FS_VOLUMES)
        return -EINVAL;
    *mount = &mounts[volume];
    lock_acquire(&(*mount)->lock);
    if ((*mount)->volume)
        return 0;

    long error = (*mount)->is_refused ? -EIO : attach(*mount);
    if (error < 0)
        lock_release(&(*mount)->lock);
    return error;
}

long mount_leave(struct mount *mount, long result)
{
    if (mount->volume && volume_failure(mount->volume))
        abandon(mount);
    if (!mount->sync_is_due && mount->volume && volume_needs_sync(mount->volume)) {
        mount->sync_is_due = true;
        usys_notify(changes);
    }
    lock_release(&mount->lock);
    return result;
}

/* Gives the first error. It mounts nothing, since procmgr may be the caller. */
static long for_each_volume(int (*act)(struct volume *))
{
    long first = 0;

    for (struct mount *mount = mounts; mount < mounts + FS_VOLUMES; mount++) {
        lock_acquire(&mount->lock);
        mount->sync_is_due = false;
        long result = mount_leave(mount, mount->volume ? act(mount->volume) : 0);
        first = first ? first : result;
    }
    return first;
}

long mounts_checkpoint(void)
{
    for (struct mount *mount = mounts; mount < mounts + FS_VOLUMES; mount++) {
        lock_acquire(&mount->lock);
        mount->has_lost_changes |= windows_write_back(mount, EVERY_INODE) < 0;
        mount_leave(mount, 0);
    }
    return for_each_volume(volume_checkpoint);
}

long mounts_last_checkpoint(void)
{
    mounts_checkpoint();
    return __atomic_load_n(&mounts[FS_DATA].has_lost_changes, __ATOMIC_RELAXED) ? -EIO : 0;
}

static int apply_cache_setting(struct volume *volume)
{
    return volume_set_page_cache(volume, !__atomic_load_n(&without_page_cache, __ATOMIC_RELAXED));
}

long mounts_set_page_cache(bool enabled)
{
    __atomic_store_n(&without_page_cache, !enabled, __ATOMIC_RELAXED);
    return for_each_volume(apply_cache_setting);
}

long mounts_prepare(void)
{
    changes = (cap_t)usys_notification_create();
    for (uint32_t i = 0; i < FS_VOLUMES; i++) {
        if (!handles_prepare(&mounts[i].handles))
            return -ENOMEM;
    }
    return changes < 0 ? changes : 0;
}

void mounts_tend(void)
{
    struct mount *mount;

    for (uint32_t i = 0; i < FS_VOLUMES; i++) {
        if (mount_enter(i, &mount) == 0)
            mount_leave(mount, 0);
    }
    for (;;) {
        usys_notification_wait(changes, DEADLINE_NEVER);
        usys_sleep(deadline_after(SYNC_DELAY_NS));
        for_each_volume(volume_sync);
    }
}
