/* From the loader to main(). <chcore/start.h> has the contract. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/secret.h>

#include "base/given.h"
#include "base/limits.h"
#include "base/local.h"
#include "base/thread_pointer.h"
#include "base/uses.h"
#include "files/directory.h"
#include "ipc/procmgr.h"
#include "start/block.h"
#include "start/inherit.h"

#define HIDDEN __attribute__((visibility("hidden")))
#define STATUS_CANNOT_START 127

typedef void constructor(int argc, char **argv, char **envp);

extern const Elf64_Dyn _DYNAMIC[] HIDDEN;
extern constructor *const __preinit_array_start[] HIDDEN, *const __preinit_array_end[] HIDDEN;
extern constructor *const __init_array_start[] HIDDEN, *const __init_array_end[] HIDDEN;

/* It is linked only with the stack protector, and no other program need draw a guard. */
void __stack_chk_fail(void) __attribute__((weak));

int main(int argc, char **argv, char **envp);

static _Noreturn void cannot_start(const char *reason)
{
    usys_log(reason, strlen(reason));
    _exit(STATUS_CANNOT_START);
}

/* Until this returns, no pointer in the program's data is valid. */
static void relocate(void)
{
    uintptr_t base = (uintptr_t)__ehdr_start;
    const Elf64_Rela *entries = NULL;
    size_t count = 0;

    for (const Elf64_Dyn *tag = _DYNAMIC; tag->d_tag != DT_NULL; tag++) {
        if (tag->d_tag == DT_RELA)
            entries = (const Elf64_Rela *)(base + tag->d_un.d_ptr);
        else if (tag->d_tag == DT_RELASZ)
            count = tag->d_un.d_val / sizeof(*entries);
        else if (tag->d_tag == DT_PLTRELSZ && tag->d_un.d_val)
            cannot_start("cannot start: indirect functions (ifunc) are not supported");
    }
    for (size_t i = 0; entries && i < count; i++) {
        uint32_t type = ELF64_R_TYPE(entries[i].r_info);
        if (type == R_X86_64_RELATIVE)
            *(uintptr_t *)(base + entries[i].r_offset) = base + entries[i].r_addend;
        else if (type != R_X86_64_NONE)
            cannot_start("cannot start: a relocation is not R_X86_64_RELATIVE");
    }
    __asm__ volatile("" : : : "memory");
}

static void construct(constructor *const *from, constructor *const *to, int argc, char **argv)
{
    for (; from != to; from++)
        (*from)(argc, argv, environ);
}

static _Noreturn void run(const struct start_descriptor *descriptors, size_t descriptor_count,
                          int argc, char **argv, char **envp, bool follows_exec)
{
    environ = envp;
    if (inherit_descriptors(descriptors, descriptor_count) < 0)
        cannot_start("cannot start: a descriptor could not be inherited");
    if (follows_exec)
        PROCMGR_CALL(inherited, NULL, NULL, NULL);
    construct(__preinit_array_start, __preinit_array_end, argc, argv);
    construct(__init_array_start, __init_array_end, argc, argv);
    exit(main(argc, argv, environ));
}

/* The strings outlive this thread, whose stack goes if main calls pthread_exit. */
static _Noreturn void run_with_block(const struct start_block *block)
{
    if (!start_block_is_valid(block))
        cannot_start("cannot start: the start block is malformed");

    size_t pointers = (size_t)block->argument_count + block->environment_count + 2;
    size_t bytes = (size_t)((const char *)block + block->size - start_block_strings(block));
    char **argv = malloc(pointers * sizeof(*argv) + bytes);
    if (!argv)
        cannot_start("cannot start: out of memory");

    char *text = memcpy(argv + pointers, start_block_strings(block), bytes);
    process_limits = block->limits;
    umask(block->creation_mask);
    if (working_directory_inherit(text, &block->origin) < 0)
        cannot_start("cannot start: the working directory is not a valid absolute path");
    for (size_t i = 0; i < pointers; i++) {
        if (i == block->argument_count || i == pointers - 1) {
            argv[i] = NULL;
            continue;
        }
        text += strlen(text) + 1;
        argv[i] = text;
    }
    run(block->descriptors, block->descriptor_count, (int)block->argument_count, argv,
        argv + block->argument_count + 1, block->follows_exec);
}

_Noreturn void _start(const struct start_block *block)
{
    static char *nothing[] = {NULL};

    declare_uses();
    relocate();
    const char *problem = thread_pointer_prepare(__stack_chk_fail ? secret_word : NULL);
    if (problem)
        cannot_start(problem);
    thread_local_state()->is_main = true;
    main_thread_area = thread_area();
    if (block)
        run_with_block(block);
    become_first_process();
    run(console_descriptors, STANDARD_DESCRIPTORS, 0, nothing, nothing, false);
}
