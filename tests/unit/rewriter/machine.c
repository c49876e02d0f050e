/* A signal's context is the whole register state, so signals both start and end a run. */
#include "machine.h"

#include <asm/prctl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "toy.h"

#define RED_ZONE 128
#define DEEPEST_FRAME 64
#define USER_FLAGS 0xcd5UL /* CF, PF, AF, ZF, SF, DF and OF */
#define IMAGE_BYTES (1UL << 20)
#define STACK_PAGE (MACHINE_STACK & -(uint64_t)TOY_PAGE)

static const int numbers[16] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                REG_R12, REG_R13, REG_R14, REG_R15};
static const int signals[] = {SIGUSR1, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};

static struct {
    const struct state *start;
    struct ending *ending;
    uint64_t pointer_at;
    gregset_t registers; /* of the test itself */
    struct _libc_fpstate fpu;
} run;

bool machine_may_touch(uint64_t address)
{
    return (address >= 0x10000000 && address < 0x7f000000) ||
           (address >= 0x110000000000 && address < 0x500000000000);
}

static bool map(uint64_t address, size_t size, int protection)
{
    return mmap((void *)address, size, protection,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == (void *)address;
}

__attribute__((no_sanitize("address", "undefined"))) static void fill_page(uint64_t page)
{
    uint64_t word = mix(page);

    for (uint64_t at = page; at < page + TOY_PAGE; at += sizeof(word))
        *(uint64_t *)at = word += 0x9e3779b97f4a7c15;
    for (uint64_t i = 0; i < sizeof(word); i++)
        if (run.pointer_at + i - page < TOY_PAGE)
            *(uint8_t *)(run.pointer_at + i) = (MACHINE_DATA + 0x123456789) >> 8 * i;
}

static bool add_page(uint64_t address)
{
    uint64_t page = address & -(uint64_t)TOY_PAGE;

    if (run.ending->page_count == MACHINE_PAGES || !machine_may_touch(page) ||
        !map(page, TOY_PAGE, PROT_READ | PROT_WRITE))
        return false;
    fill_page(page);
    run.ending->addresses[run.ending->page_count++] = page;
    return true;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    mcontext_t *cpu = &((ucontext_t *)context)->uc_mcontext;
    struct state *end = &run.ending->state;

    if (number == SIGUSR1) {
        memcpy(run.registers, cpu->gregs, sizeof(run.registers));
        run.fpu = *cpu->fpregs;
        for (size_t i = 0; i < COUNT(numbers); i++)
            cpu->gregs[numbers[i]] = (greg_t)run.start->registers[i];
        cpu->gregs[REG_RIP] = (greg_t)run.start->rip;
        cpu->gregs[REG_EFL] = (cpu->gregs[REG_EFL] & ~USER_FLAGS) | (run.start->flags & USER_FLAGS);
        memcpy(cpu->fpregs->_xmm, run.start->xmm, sizeof(run.start->xmm));
        return;
    }
    end->rip = cpu->gregs[REG_RIP];
    run.ending->left = end->rip - MACHINE_IMAGE >= IMAGE_BYTES;
    if (number == SIGSEGV && !run.ending->left && add_page((uint64_t)info->si_addr))
        return;
    for (size_t i = 0; i < COUNT(numbers); i++)
        end->registers[i] = cpu->gregs[numbers[i]];
    end->flags = cpu->gregs[REG_EFL] & USER_FLAGS;
    memcpy(end->xmm, cpu->fpregs->_xmm, sizeof(end->xmm));
    memcpy(cpu->gregs, run.registers, sizeof(run.registers));
    memcpy(cpu->fpregs, &run.fpu, offsetof(struct _libc_fpstate, _xmm) + sizeof(run.fpu._xmm));
}

static void load(const uint8_t *elf)
{
    const Elf64_Ehdr *header = (const void *)elf;
    const Elf64_Phdr *segments = (const void *)(elf + header->e_phoff);

    if (!map(MACHINE_IMAGE, IMAGE_BYTES, PROT_NONE))
        abort();
    for (const Elf64_Phdr *each = segments; each < segments + header->e_phnum; each++) {
        void *place = (void *)(MACHINE_IMAGE + each->p_vaddr);
        if (each->p_type != PT_LOAD || !(each->p_flags & PF_X))
            continue;
        mprotect(place, each->p_filesz, PROT_READ | PROT_WRITE);
        memcpy(place, elf + each->p_offset, each->p_filesz);
        /* Execute-only where the CPU has keys, as in a domain. */
        mprotect(place, each->p_filesz, PROT_EXEC);
    }
}

void machine_run(const uint8_t *elf, const struct state *start, uint64_t pointer_at,
                 struct ending *ending)
{
    static uint8_t handler_stack[1 << 16];
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction old[COUNT(signals)];
    stack_t old_stack;

    run.start = start;
    run.ending = ending;
    run.pointer_at = pointer_at;
    ending->page_count = 0;
    load(elf);
    if (!add_page(MACHINE_STACK) || syscall(SYS_arch_prctl, ARCH_SET_GS, MACHINE_GS) != 0)
        abort();
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof(handler_stack)}, &old_stack);
    for (size_t i = 0; i < COUNT(signals); i++)
        sigaction(signals[i], &action, &old[i]);
    raise(SIGUSR1);
    for (size_t i = 0; i < COUNT(signals); i++)
        sigaction(signals[i], &old[i], NULL);
    sigaltstack(&old_stack, NULL);

    for (size_t i = 0; i < ending->page_count; i++) {
        memcpy(ending->pages[i], (void *)ending->addresses[i], TOY_PAGE);
        munmap((void *)ending->addresses[i], TOY_PAGE);
    }
    munmap((void *)MACHINE_IMAGE, IMAGE_BYTES);
}

static bool is_below_red_zone(uint64_t address, uint64_t a, uint64_t b)
{
    uint64_t high = a > b ? a : b;
    uint64_t low = a > b ? b : a;

    if (high - low > RED_ZONE) /* it has moved to another stack */
        high = low = a;
    return address < high - RED_ZONE && address >= low - RED_ZONE - DEEPEST_FRAME;
}

const char *machine_compare(const struct state *start, const struct ending *a,
                            const struct ending *b, uint64_t ignored_flags)
{
    if (a->left != b->left || a->state.rip != b->state.rip)
        return "where it ended";
    if (memcmp(a->state.registers, b->state.registers, sizeof(a->state.registers)) != 0)
        return "a general register";
    if (memcmp(a->state.xmm, b->state.xmm, sizeof(a->state.xmm)) != 0)
        return "an XMM register";
    if ((a->state.flags ^ b->state.flags) & ~ignored_flags)
        return "a flag";
    if (a->page_count != b->page_count ||
        memcmp(a->addresses, b->addresses, a->page_count * sizeof(*a->addresses)) != 0)
        return "which pages it touched";
    for (size_t page = 0; page < a->page_count; page++) {
        if (memcmp(a->pages[page], b->pages[page], TOY_PAGE) == 0)
            continue;
        for (size_t i = 0; i < TOY_PAGE; i++)
            if (a->pages[page][i] != b->pages[page][i] &&
                !is_below_red_zone(a->addresses[page] + i, start->registers[RSP],
                                   a->state.registers[RSP]))
                return a->addresses[page] == STACK_PAGE ? "the stack or its red zone" : "memory";
    }
    return NULL;
}
