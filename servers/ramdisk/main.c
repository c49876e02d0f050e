/*
 * A block device in memory: `ramdisk [MIB]`. Its memory is reserved at the start, so that a write
 * never fails, and gets its frames as it is used. A new one is all zero.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <chcore/proto/block.h>
#include <chcore/service.h>

#define MIB (1UL << 20)
#define USUAL_MIB 128
#define MOST_MIB 0x40000
#define USUAL_SHARE 3 /* on a small machine, it takes this part of what is available */

static unsigned char (*memory)[BLOCK_BYTES];
static uint64_t blocks;

IPC_SERVER(block, BLOCK_CALLS)

long block_serve_info(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                      struct block_info *info)
{
    *info = (struct block_info){blocks, BLOCK_WRITES_SECTORS};
    return 0;
}

long block_serve_read(struct ipc_request *call, const struct block_list *list,
                      struct ipc_none *reply __unused)
{
    unsigned char(*payload)[BLOCK_BYTES] = call->payload;

    if (!block_list_valid(list, call->out_capacity, blocks))
        return -EINVAL;
    for (size_t i = 0; i < list->count; i++)
        memcpy(payload[i], memory[list->blocks[i]], BLOCK_BYTES);
    call->out_length = call->out_capacity;
    return 0;
}

long block_serve_write(struct ipc_request *call, const struct block_list *list,
                       struct ipc_none *reply __unused)
{
    unsigned char(*payload)[BLOCK_BYTES] = call->payload;

    if (!block_list_valid(list, call->in_length, blocks))
        return -EINVAL;
    for (size_t i = 0; i < list->count; i++) {
        long start = (long)list->trims[i].front * BLOCK_SECTOR_BYTES;
        long end = BLOCK_BYTES - (long)list->trims[i].back * BLOCK_SECTOR_BYTES;

        if (start >= end)
            return -EINVAL;
        memcpy(memory[list->blocks[i]] + start, payload[i] + start, (size_t)(end - start));
    }
    return 0;
}

static unsigned long usual_mib(void)
{
    struct system_info info = {0};

    usys_system_info(&info);
    unsigned long share = info.available_bytes / USUAL_SHARE / MIB;
    return share < USUAL_MIB ? share : USUAL_MIB;
}

int main(int argc, char **argv)
{
    char *end = "";
    unsigned long mib = argc > 1 ? strtoul(argv[1], &end, 10) : usual_mib();

    if (argc > 2 || *end || !mib || mib > MOST_MIB) {
        fprintf(stderr, "usage: ramdisk [MIB], from 1 to %d\n", MOST_MIB);
        return 2;
    }
    memory = mmap(NULL, mib * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        fprintf(stderr, "ramdisk: cannot reserve %lu MiB: %s\n", mib, strerror(errno));
        return 1;
    }
    blocks = mib * MIB / BLOCK_BYTES;

    long error = service_register("ramdisk", block_dispatch, 0, "fs");
    if (error < 0) {
        fprintf(stderr, "ramdisk: cannot register: %s\n", service_strerror(error));
        return 1;
    }
    return (int)usys_thread_exit();
}
