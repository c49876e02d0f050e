#include "base/thread_pointer.h"

#include <elf.h>
#include <string.h>

#include <chcore/thread.h>

#include "base/exit.h"
#include "base/uses.h"

/* What FS points at. The ABI fixes the place of `self`, and gcc that of `guard`. */
struct thread_block {
    struct thread_block *self;
    uint64_t unused[4];
    uint64_t guard;
};

static const char *initial_image;
static size_t initial_bytes;
static size_t variable_bytes; /* they end at the block */
static uint64_t guard;
static ipc_handler *wrapped_handler;

static struct thread_block *thread_block(void)
{
    return (struct thread_block *)(thread_area() + AREA_THREAD_POINTER);
}

/* The kernel gives each thread zeroed pages, so variables without an initializer cost nothing. */
static __attribute__((noinline)) void fill(struct thread_block *block)
{
    if (initial_bytes)
        memcpy((char *)block - variable_bytes, initial_image, initial_bytes);
    block->guard = guard;
    block->self = block;
}

/* The kernel has set FS already. */
void thread_pointer_set_up(void)
{
    if (declared_uses & USES_FS && !thread_block()->self)
        fill(thread_block());
}

/*
 * The linker's table lies right after the ELF header, and has PT_TLS before PT_GNU_STACK. e_phoff
 * is no guide, since the rewriter may point it at a longer copy whose address is not its offset.
 */
static const Elf64_Phdr *find_segment(void)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)__ehdr_start;
    const Elf64_Phdr *table = (const Elf64_Phdr *)(header + 1);

    for (size_t i = 0; i < header->e_phnum && table[i].p_type != PT_GNU_STACK; i++)
        if (table[i].p_type == PT_TLS)
            return &table[i];
    return NULL;
}

const char *thread_pointer_prepare(uint64_t (*draw_guard)(void))
{
    if (!(__chcore_uses & USES_FS))
        return NULL;

    const Elf64_Phdr *segment = find_segment();
    if (!(declared_uses & USES_FS)) {
        /* "Everything" may only mean that nobody knows. */
        bool needs_fs = segment || __chcore_uses != USES_EVERYTHING;
        return needs_fs ? "cannot start: thread-local variables, -fstack-protector and stacks in "
                          "the program's own memory need a CPU with FSGSBASE"
                        : NULL;
    }
    if (segment) {
        uint64_t alignment = segment->p_align ? segment->p_align : 1;
        initial_image = __ehdr_start + segment->p_vaddr;
        initial_bytes = segment->p_filesz;
        variable_bytes = (segment->p_memsz + alignment - 1) & -alignment;
        if (variable_bytes > AREA_TLS_BYTES || AREA_THREAD_POINTER % alignment)
            return "cannot start: the thread-local variables are too large, or too strictly "
                   "aligned";
    }
    /* Its first byte is zero, so that a runaway string can neither print it nor copy it back. */
    guard = draw_guard ? draw_guard() & ~0xffUL : 0;
    thread_pointer_set_up();
    return NULL;
}

/* The server's entry has set FS already. */
static long handle(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3, badge_t badge)
{
    struct thread_block *block = thread_block();

    if (__builtin_expect(!block->self, false))
        fill(block);
    return wrapped_handler(w0, w1, w2, w3, badge);
}

ipc_handler *thread_pointer_wrap(ipc_handler *handler)
{
    /* A second registration fails, and must not replace the first one's handler. */
    if (!(declared_uses & USES_FS) || process_is_server)
        return handler;
    wrapped_handler = handler;
    return handle;
}

/*
 * Code built with -fPIC asks here for a variable, by its module and its offset. The linker takes
 * such calls out, but would leave a PLT relocation behind if the name were not defined.
 */
void *__tls_get_addr(const size_t module_and_offset[2])
{
    return (char *)thread_block() - variable_bytes + module_and_offset[1];
}
