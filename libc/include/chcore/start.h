/*
 * How a program starts. The loader puts the image at SLOT_IMAGE without relocating it, copies a
 * start block to anywhere in the child's slot (8-byte aligned; read-only will do), and starts the
 * ELF entry point with the block's address as its argument. The block holds no pointers, so the
 * loader passes on what the parent built without looking inside; the child checks it.
 *
 * The first process gets NULL instead: it has no arguments, and the console on descriptors 0 to 2.
 */
#pragma once

#include <chcore/fd.h>
#include <chcore/fs_origin.h>

/*
 * A child's first given capability is procmgr's cap_group (RIGHT_CONNECT), and a read-only pmo for
 * each boot archive follows. In procmgr itself the archives start at CAP_FIRST_GIVEN.
 */
#define CAP_PROCMGR CAP_FIRST_GIVEN
cap_t boot_archive_cap(uint32_t archive);

/* Whether this process was started without a block, and so has no CAP_PROCMGR. */
bool is_first_process(void);

#define START_BLOCK_MAX 0x10000

struct start_descriptor {
    int32_t fd;
    int32_t
        same_as; /* an earlier entry's `fd`, to duplicate; or this one's, to open `description` */
    struct fd_description description;
};

#define START_LIMITS 10

/* By RLIMIT_*, how far each limit lies below the highest that it can be. So all zero is the
 * default. */
struct start_limits {
    uint64_t soft[START_LIMITS];
    uint64_t hard[START_LIMITS];
};

/* Then come the working directory, the arguments and the environment: each ends in NUL. */
struct start_block {
    uint32_t size; /* with the strings */
    uint32_t argument_count;
    uint32_t environment_count;
    uint32_t creation_mask; /* the builder's umask */
    uint32_t descriptor_count;
    uint32_t follows_exec; /* it must let the program that it replaces end first */
    struct start_limits limits;
    /* Unless this is all zero it is the working directory, and the string is its mount point. */
    struct fs_origin origin;
    struct start_descriptor descriptors[];
};

static inline const char *start_block_strings(const struct start_block *block)
{
    return (const char *)(block->descriptors + block->descriptor_count);
}

/*
 * Fills `block` and gives its size, or -E2BIG if that is over `capacity` or START_BLOCK_MAX.
 * `directory` is absolute; `argv` and `envp` end with NULL.
 */
long start_block_build(struct start_block *block, size_t capacity, const char *directory,
                       char *const argv[], char *const envp[],
                       const struct start_descriptor *descriptors, uint32_t descriptor_count);

/* Descriptors 0 to 2 on the console. */
#define STANDARD_DESCRIPTORS 3
extern const struct start_descriptor console_descriptors[STANDARD_DESCRIPTORS];
