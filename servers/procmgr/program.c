#include "program.h"

#include <stdlib.h>
#include <string.h>

#include <chcore/bootfs.h>

#include "report.h"

#define MEMORY_SHARE 16

static size_t copied_bytes;

static size_t most_copied_bytes(void)
{
    struct system_info system = {0};

    usys_system_info(&system);
    return system.total_bytes / MEMORY_SHARE;
}

long program_find(struct program *program, const char *path, struct refusal *why)
{
    const void *bytes = NULL;
    size_t size = 0;
    int result = bootfs_file(path, &bytes, &size);

    *program = (struct program){.file = {bytes, size}};
    return result < 0 ? refuse_plainly(why, result) : 0;
}

static long copy_from(cap_t pmo, size_t capacity, void *to, size_t size)
{
    struct map_request request = {.size = capacity, .pmo = pmo, .flags = VM_READ};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    if (address < 0)
        return address;
    memcpy(to, (const void *)address, size);
    return usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)address, capacity);
}

long program_copy(struct program *program, badge_t client, cap_t pmo, size_t size,
                  struct refusal *why)
{
    long capacity = usys_pmo_size(pmo);

    if (capacity < 0 || size > (size_t)capacity)
        return refuse(why, -EINVAL, "the memory that was offered does not hold the file");

    if (size > most_copied_bytes())
        return refuse(why, -ENOMEM,
                      "too large to start from a file on this machine; give `run` more --memory, "
                      "or put it in the boot image with --add");
    long result = usys_ipc_charge_memory(badge_endpoint(client), (long)size);
    if (result < 0)
        return refuse_plainly(why, result);

    void *copy = malloc(size ? size : 1);
    result = copy ? copy_from(pmo, (size_t)capacity, copy, size) : -ENOMEM;
    if (result == 0) {
        __atomic_add_fetch(&copied_bytes, size, __ATOMIC_RELAXED);
        *program = (struct program){{copy, size}, copy};
        return 0;
    }
    free(copy);
    usys_ipc_charge_memory(badge_endpoint(client), -(long)size);
    return refuse_plainly(why, result);
}

void program_settle(struct program *program)
{
    if (program->copy && __atomic_load_n(&copied_bytes, __ATOMIC_RELAXED) > most_copied_bytes() / 2)
        program_free(program);
}

void program_free(struct program *program)
{
    if (program->copy)
        __atomic_sub_fetch(&copied_bytes, program->file.size, __ATOMIC_RELAXED);
    free(program->copy);
    *program = (struct program){0};
}
