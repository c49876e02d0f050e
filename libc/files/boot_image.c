#include "files/boot_image.h"

#include <chcore/start.h>

#include "base/fork.h"

#define DEVICE_MODE (S_IFCHR | DEFFILEMODE)
#define MOUNT_POINT_MODE (S_IFDIR | 0755)

struct tree boot_image;

/* Devices and mount points. `run --add` refuses these names: see emulator/guest_files.py. */
static const struct cpio_entry fixtures[] = {
    {.name = "dev/console", .mode = DEVICE_MODE, .size = FD_KIND_CONSOLE},
    {.name = "dev/null", .mode = DEVICE_MODE, .size = FD_KIND_NULL},
    {.name = "dev/random", .mode = DEVICE_MODE, .size = FD_KIND_RANDOM},
    {.name = "dev/tty", .mode = DEVICE_MODE, .size = FD_KIND_CONSOLE},
    {.name = "dev/urandom", .mode = DEVICE_MODE, .size = FD_KIND_RANDOM},
    {.name = "dev/zero", .mode = DEVICE_MODE, .size = FD_KIND_ZERO},
    {.name = "data", .mode = MOUNT_POINT_MODE},
    {.name = "tmp", .mode = MOUNT_POINT_MODE},
};

static int add_archive(uint32_t archive)
{
    static const char malformed[] = "a boot archive is not a valid cpio (newc) archive";
    static const void *mapped[MAX_BOOT_ARCHIVES];
    size_t size = process_page()->archive_bytes[archive];

    if (!mapped[archive]) {
        struct map_request request = {
            .size = (size + PAGE_BYTES - 1) & ~(size_t)(PAGE_BYTES - 1),
            .pmo = boot_archive_cap(archive),
            .flags = VM_READ,
        };
        long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);
        if (address < 0)
            return address == -ENOMEM ? -ENOMEM : -EIO;
        mapped[archive] = (const void *)address;
    }

    int result = tree_add_archive(&boot_image, mapped[archive], size);
    if (result == -EIO)
        usys_log(malformed, sizeof(malformed) - 1);
    return result;
}

static int build_index(void)
{
    int result = 0;

    for (uint32_t i = 0; result == 0 && i < process_page()->archive_count; i++)
        result = add_archive(i);
    for (size_t i = 0; result == 0 && i < sizeof(fixtures) / sizeof(*fixtures); i++)
        result = tree_add(&boot_image, &fixtures[i]);
    if (result < 0)
        tree_clear(&boot_image);
    return result;
}

int boot_image_load(void)
{
    static struct lock lock ZEROED_BY_FORK;
    static bool loaded;

    if (__atomic_load_n(&loaded, __ATOMIC_ACQUIRE))
        return 0;
    lock_acquire(&lock);
    int result = loaded ? 0 : build_index();
    __atomic_store_n(&loaded, result == 0, __ATOMIC_RELEASE);
    lock_release(&lock);
    return result;
}
