#include "process/program.h"

#include <elf.h>
#include <string.h>

/* Of a file that is plainly no program, however large, procmgr needs only the start to say why. */
static long bytes_needed(struct file *file)
{
    struct stat status = {0};
    char magic[SELFMAG];
    long result = file->ops->read_at(file, magic, sizeof(magic), 0);

    if (result < SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
        return result;
    result = file->ops->fstat(file, &status);
    return result < 0 ? result : status.st_size;
}

/* Gives how many bytes it read, which is fewer than `size` if the file has shrunk. */
static long fill(cap_t pmo, struct file *file, size_t size)
{
    struct map_request request = {
        .size = (size_t)usys_pmo_size(pmo), .pmo = pmo, .flags = VM_READ | VM_WRITE};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);
    long done = 0;
    long piece = 0;

    if (address < 0)
        return address;
    while ((piece = file->ops->read_at(file, (char *)address + done, size - done, done)) > 0)
        done += piece;
    usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)address, request.size);
    return piece < 0 ? piece : done;
}

cap_t program_read_open(struct file *file, size_t *size)
{
    long result = bytes_needed(file);

    if (result < 0)
        return (cap_t)result;
    cap_t pmo = (cap_t)usys_pmo_create(result ? (size_t)result : 1); /* a pmo cannot be empty */
    if (pmo < 0)
        return pmo;
    result = fill(pmo, file, (size_t)result);
    if (result < 0) {
        usys_cap_close(pmo);
        return (cap_t)result;
    }
    *size = (size_t)result;
    return pmo;
}

cap_t program_read(const struct location *at, size_t *size)
{
    struct file *file = NULL;
    int error = location_open_briefly(at, O_RDONLY, &file);

    if (error < 0)
        return error;
    cap_t pmo = program_read_open(file, size);
    file_put(file);
    return pmo;
}
