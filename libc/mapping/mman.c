/* Memory straight from the kernel: mmap, and the calls on what it has mapped. */
#include <fcntl.h>
#include <sys/mman.h>

#include "base/fork.h"
#include "files/served.h"
#include "mapping/mappings.h"
#include "memory/limit.h"

#define PROTECTIONS (PROT_READ | PROT_WRITE | PROT_EXEC)

struct lock mappings_lock;

static size_t whole_pages(size_t size)
{
    return (size + PAGE_BYTES - 1) & ~(size_t)(PAGE_BYTES - 1);
}

static uint32_t to_rights(int protection)
{
    if (protection & PROT_WRITE)
        return VM_READ | VM_WRITE;
    return protection & PROT_READ ? VM_READ : 0;
}

long mapping_put(const struct map_request *request)
{
    if (!request->address)
        return usys_vmspace_map(CAP_SELF_VMSPACE, request);

    /* Or malloc, on another thread, could be given the range in between. */
    if (heap_hold)
        heap_hold(true);
    long result = usys_vmspace_unmap(CAP_SELF_VMSPACE, request->address, request->size);
    if (result == 0)
        result = usys_vmspace_map(CAP_SELF_VMSPACE, request);
    if (heap_hold)
        heap_hold(false);
    return result == -EINVAL || result == -EPERM ? -ENOMEM : result;
}

static long map_zeros(struct map_request request, bool is_shared)
{
    if (!is_shared)
        return mapping_put(&request);
    request.pmo = (cap_t)usys_pmo_create(request.size);
    if (request.pmo < 0)
        return -ENOMEM;

    long result = mapping_put(&request);
    usys_cap_close(request.pmo);
    return result;
}

/* For a private mapping, which need not show later changes, or a file that cannot change. */
static long map_copy(struct file *file, struct map_request request, off_t offset,
                     const struct stat *status)
{
    uint32_t rights = request.flags & (VM_READ | VM_WRITE);
    long result = 0;

    request.flags = VM_READ | VM_WRITE;
    long address = mapping_put(&request);
    if (address < 0)
        return address;
    for (size_t done = 0; done < request.size; done += (size_t)result) {
        result = file->ops->read_at(file, (char *)address + done, request.size - done,
                                    offset + (off_t)done);
        if (result <= 0)
            break;
    }
    if (result >= 0)
        result = usys_vmspace_protect((uintptr_t)address, request.size, rights, 0);
    if (result < 0)
        usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)address, request.size);
    if (result < 0 || (size_t)offset + request.size <= whole_pages((size_t)status->st_size))
        return result < 0 ? result : address;
    request.address = (uintptr_t)address;
    request.offset = (size_t)offset;
    request.flags = rights;
    return view_of_copy(&request, status);
}

static bool is_dev_zero(struct file *file, const struct stat *status)
{
    struct fd_description description;

    return S_ISCHR(status->st_mode) && fd_export(file, &description) == 0 &&
           description.kind == FD_KIND_ZERO;
}

static long check_file(struct file *file, struct stat *status, bool writes)
{
    int access = file->flags & O_ACCMODE;

    if (!file->ops->fstat)
        return -ENODEV;
    long result = file->ops->fstat(file, status);
    if (result < 0)
        return result;
    if (!is_dev_zero(file, status) && (!S_ISREG(status->st_mode) || !file->ops->read_at))
        return -ENODEV;
    return access == O_WRONLY || (writes && access != O_RDWR) ? -EACCES : 0;
}

/* `file` is NULL for anonymous memory. */
static long map(struct map_request request, bool is_shared, struct file *file, off_t offset)
{
    struct stat status = {0};
    long result = file ? check_file(file, &status, is_shared && request.flags & VM_WRITE) : 0;

    if (result == 0 && request.flags & VM_READ)
        result = memory_check_limit(request.size);
    if (result == 0 && request.address)
        result = views_forget(request.address, request.address + request.size);
    if (result < 0)
        return result;
    if (!file || S_ISCHR(status.st_mode))
        return map_zeros(request, is_shared);
    if (!is_shared || !is_served_file(file))
        return map_copy(file, request, offset, &status);
    if ((file->flags & O_ACCMODE) != O_RDWR)
        request.flags &= ~VM_MAY_WRITE;
    request.offset = (size_t)offset;
    return view_map(file, &request, &status);
}

static long check_mapping(uintptr_t address, size_t size, int protection, int flags, off_t offset)
{
    if (!size || !(flags & MAP_PRIVATE) == !(flags & MAP_SHARED) || flags & ~KNOWN_MAP_FLAGS ||
        protection & ~PROTECTIONS || offset < 0 || offset % PAGE_BYTES ||
        (flags & MAP_FIXED && (!address || address % PAGE_BYTES)))
        return -EINVAL;
    if (protection & PROT_EXEC)
        return -ENOTSUP;
    if (size > SLOT_MAPPINGS_END - SLOT_MAPPINGS)
        return -ENOMEM;
    return (uint64_t)offset + whole_pages(size) > INT64_MAX ? -EOVERFLOW : 0;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    struct map_request request = {.address = flags & MAP_FIXED ? (uintptr_t)address : 0,
                                  .size = whole_pages(size),
                                  .pmo = PMO_ANONYMOUS,
                                  .flags = to_rights(protection) | VM_MAY_WRITE};
    long result = check_mapping((uintptr_t)address, size, protection, flags, offset);
    struct file *file = NULL;

    if (result == 0 && !(flags & MAP_ANONYMOUS) && !(file = fd_get(fd)))
        result = -EBADF;
    if (result == 0) {
        lock_acquire(&mappings_lock);
        result = map(request, flags & MAP_SHARED, file, offset);
        lock_release(&mappings_lock);
    }
    if (file)
        file_put(file);
    return (void *)posix_result(result);
}

int munmap(void *address, size_t size)
{
    uintptr_t start = (uintptr_t)address;

    if (start % PAGE_BYTES || !size || size > SLOT_BYTES)
        return (int)posix_failure(-EINVAL);
    lock_acquire(&mappings_lock);
    long result = usys_vmspace_unmap(CAP_SELF_VMSPACE, start, whole_pages(size));
    if (result == 0)
        result = views_forget(start, start + whole_pages(size));
    lock_release(&mappings_lock);
    return (int)posix_result(result);
}

int mprotect(void *address, size_t size, int protection)
{
    uintptr_t start = (uintptr_t)address;

    if (start % PAGE_BYTES || protection & ~PROTECTIONS)
        return (int)posix_failure(-EINVAL);
    if (protection & PROT_EXEC)
        return (int)posix_failure(-ENOTSUP);
    if (size > SLOT_BYTES)
        return (int)posix_failure(-ENOMEM);
    lock_acquire(&mappings_lock);
    long result = size ? views_protect(start, start + whole_pages(size), to_rights(protection)) : 0;
    lock_release(&mappings_lock);
    return (int)posix_result(result);
}

/* Gives 0 if every page of the range is mapped. */
static long check_range(const void *address, size_t size)
{
    if ((uintptr_t)address % PAGE_BYTES)
        return -EINVAL;
    if (size > SLOT_BYTES)
        return -ENOMEM;
    return size ? usys_vmspace_protect((uintptr_t)address, whole_pages(size), VM_UNCHANGED, 0) : 0;
}

/* Every mapping of a file shows the same pages, so MS_INVALIDATE has nothing to do. */
int msync(void *address, size_t size, int flags)
{
    if (flags & ~(MS_ASYNC | MS_SYNC | MS_INVALIDATE) || (flags & MS_ASYNC && flags & MS_SYNC))
        return (int)posix_failure(-EINVAL);
    lock_acquire(&mappings_lock);
    long result = check_range(address, size);
    if (result == 0)
        result = views_write_back((uintptr_t)address, (uintptr_t)address + whole_pages(size),
                                  flags & MS_SYNC);
    lock_release(&mappings_lock);
    return (int)posix_result(result);
}

/* No page ever leaves memory, so no advice can make a difference. */
int posix_madvise(void *address, size_t size, int advice)
{
    return (unsigned)advice > POSIX_MADV_DONTNEED ? EINVAL : (int)-check_range(address, size);
}

int madvise(void *address, size_t size, int advice)
{
    return (int)posix_result((unsigned)advice > MADV_WILLNEED ? -EINVAL
                                                              : check_range(address, size));
}
