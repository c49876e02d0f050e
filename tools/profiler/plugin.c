/*
 * A plugin for QEMU's emulator that counts every block of code that the guest runs. It needs
 * nothing of the guest but the marks of <chcore/profile.h>, and sees code with interrupts off.
 *
 * Arguments: out=FILE, and stacks=off for a guest that is not ChCore. The file holds these lines:
 *
 *   block ADDRESS CODE    in order of translation; CODE is each instruction in hex, with commas
 *   node ...              see stacks.h; blocks count from 0
 *   region OPERATIONS INSTRUCTIONS WRPKRUS CR3_WRITES HALF_SWITCHES LOCKED
 *   end
 *
 * A half switch is a move between the halves of the address space: in Linux, a ring crossing.
 * LOCKED counts the instructions from asking for the kernel's lock to dropping it.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include "decode.h"
#include "kernel/uapi/layout.h"
#include "libc/include/chcore/profile.h"
#include "qemu.h"
#include "stacks.h"

#define EMULATED_CPUS 256
#define LONGEST_INSTRUCTION 15
#define KERNEL 0 /* as an owner of code and stacks; the others are slots, and slot 0 is empty */

struct block {
    uint32_t number;
    unsigned owner;
    unsigned instructions;
    unsigned wrpkrus;
    unsigned cr3_writes;
};

struct region {
    uint64_t operations;
    uint64_t instructions;
    uint64_t wrpkrus;
    uint64_t cr3_writes;
    uint64_t half_switches;
    uint64_t locked;
};

struct cpu {
    unsigned owner; /* of the last block */
    uint64_t held;  /* the address of the lock while it has that, or else 0 */
    node_t chains[MAX_PROCESSES + 1];
};

int qemu_plugin_version;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *out;
static bool with_stacks = true;
static bool booted;
static _Atomic bool counting;
static unsigned regions_entered;
static struct region region;
static struct cpu cpus[EMULATED_CPUS];

/* No version is accepted by both QEMU 7 and 10, and QEMU reads ours as soon as we are loaded. */
__attribute__((constructor)) static void choose_version(void)
{
    if (qemu_plugin_n_vcpus)
        qemu_plugin_version = 1;
    else
        qemu_plugin_version = qemu_plugin_register_vcpu_tb_exec_cond_cb ? 3 : 2;
}

static const uint8_t *bytes_of(const struct instruction *instruction,
                               uint8_t buffer[LONGEST_INSTRUCTION])
{
    const uint8_t *bytes = qemu_plugin_insn_data(instruction, buffer, LONGEST_INSTRUCTION);

    return qemu_plugin_version < 3 ? bytes : buffer;
}

static unsigned owner_of(uint64_t address)
{
    return address >> SLOT_SHIFT <= MAX_PROCESSES ? (unsigned)(address >> SLOT_SHIFT) : KERNEL;
}

static void on_block(unsigned index, void *data)
{
    const struct block *block = data;
    struct cpu *cpu = &cpus[index % EMULATED_CPUS];

    bool switched = (block->owner == KERNEL) != (cpu->owner == KERNEL);
    /* The kernel leaves without returning, and always starts afresh. */
    if (switched)
        cpu->chains[KERNEL] = 0;
    cpu->owner = block->owner;
    if (!counting)
        return;
    pthread_mutex_lock(&lock);
    region.instructions += block->instructions;
    region.wrpkrus += block->wrpkrus;
    region.cr3_writes += block->cr3_writes;
    region.half_switches += switched;
    region.locked += cpu->held ? block->instructions : 0;
    if (with_stacks)
        stacks_count(cpu->chains[block->owner], block->number);
    pthread_mutex_unlock(&lock);
}

/* A stack for each area of a slot. Each CPU's kernel stack has the same address. */
static uint64_t stack_of(unsigned cpu, uint64_t address)
{
    return owner_of(address) == KERNEL ? ~((address >> 16 << 8) + cpu) : address >> AREA_SHIFT;
}

static void on_call(unsigned cpu, uint32_t kind, uint64_t address, void *data)
{
    const struct block *block = data;

    if (!qemu_plugin_mem_is_store(kind)) /* an indirect call also loads */
        return;
    pthread_mutex_lock(&lock);
    cpus[cpu % EMULATED_CPUS].chains[owner_of(address)] =
        stacks_call(stack_of(cpu, address), address, block->number);
    pthread_mutex_unlock(&lock);
}

static void on_return(unsigned cpu, uint32_t kind, uint64_t address, void *data)
{
    (void)kind, (void)data;
    pthread_mutex_lock(&lock);
    cpus[cpu % EMULATED_CPUS].chains[owner_of(address)] =
        stacks_return(stack_of(cpu, address), address);
    pthread_mutex_unlock(&lock);
}

/* `rest` is how many instructions follow in the block, which on_block has counted already. */
static void set_held(struct cpu *cpu, uint64_t held, uintptr_t rest)
{
    pthread_mutex_lock(&lock);
    if (counting && held != cpu->held)
        region.locked += held ? rest : -rest;
    cpu->held = held;
    pthread_mutex_unlock(&lock);
}

/* The kernel has a LOCK XADD for nothing but a ticket for its lock. */
static void on_ticket(unsigned cpu, uint32_t kind, uint64_t address, void *rest)
{
    (void)kind;
    set_held(&cpus[cpu % EMULATED_CPUS], address, (uintptr_t)rest);
}

/* The lock's second word is the ticket that is being served. */
static void on_increment(unsigned index, uint32_t kind, uint64_t address, void *rest)
{
    struct cpu *cpu = &cpus[index % EMULATED_CPUS];

    (void)kind;
    if (address == cpu->held + sizeof(uint32_t))
        set_held(cpu, 0, (uintptr_t)rest);
}

static void write_region(void)
{
    fprintf(out, "region %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
            region.operations, region.instructions, region.wrpkrus, region.cr3_writes,
            region.half_switches, region.locked);
}

static void on_mark(unsigned cpu, void *data)
{
    uintptr_t mark = (uintptr_t)data;

    (void)cpu;
    pthread_mutex_lock(&lock);
    if (mark == PROFILE_MARK_BOOTED && !booted) {
        counting = true;
        booted = true;
    } else if (mark == PROFILE_MARK_ENTER) {
        if (regions_entered++)
            write_region();
        else
            stacks_forget_counts();
        region = (struct region){0};
        counting = true;
        booted = true;
    } else if (mark == PROFILE_MARK_LEAVE) {
        counting = false;
    } else if (mark == PROFILE_MARK_OPERATION) {
        region.operations++;
    }
    pthread_mutex_unlock(&lock);
}

static void watch(struct block *block, struct instruction *instruction, uintptr_t rest)
{
    uint32_t mark = 0;
    uint8_t buffer[LONGEST_INSTRUCTION];
    enum kind kind =
        decode(bytes_of(instruction, buffer), qemu_plugin_insn_size(instruction), &mark);

    block->wrpkrus += kind == KIND_WRPKRU;
    block->cr3_writes += kind == KIND_CR3_WRITE;
    if (kind == KIND_MARK)
        qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_mark, READS_NO_REGISTERS,
                                               (void *)(uintptr_t)mark);
    else if (with_stacks && block->owner == KERNEL &&
             (kind == KIND_LOCKED_XADD || kind == KIND_INCREMENT))
        qemu_plugin_register_vcpu_mem_cb(instruction,
                                         kind == KIND_INCREMENT ? on_increment : on_ticket,
                                         READS_NO_REGISTERS, LOADS_AND_STORES, (void *)rest);
    else if (with_stacks && (kind == KIND_CALL || kind == KIND_RETURN))
        qemu_plugin_register_vcpu_mem_cb(instruction, kind == KIND_CALL ? on_call : on_return,
                                         READS_NO_REGISTERS, LOADS_AND_STORES, block);
}

static uint64_t address_of(const struct translation *translation, size_t index)
{
    return qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(translation, index));
}

static void write_block(const struct translation *translation, size_t first, size_t end)
{
    fprintf(out, "block %" PRIx64, address_of(translation, first));
    for (size_t i = first; i < end; i++) {
        const struct instruction *instruction = qemu_plugin_tb_get_insn(translation, i);
        uint8_t buffer[LONGEST_INSTRUCTION];
        const uint8_t *bytes = bytes_of(instruction, buffer);
        fputc(i > first ? ',' : ' ', out);
        for (size_t j = 0; j < qemu_plugin_insn_size(instruction); j++)
            fprintf(out, "%02x", bytes[j]);
    }
    fputc('\n', out);
}

/* QEMU does not say when it drops a translation, so blocks are never freed. */
static struct block *new_block(const struct translation *translation, size_t first, size_t end)
{
    static uint32_t blocks;
    uint64_t address = address_of(translation, first);
    struct block *block = resized(NULL, sizeof(*block));

    pthread_mutex_lock(&lock);
    *block = (struct block){
        .number = blocks++,
        .owner = with_stacks ? owner_of(address) : (int64_t)address >= 0,
        .instructions = (unsigned)(end - first),
    };
    if (with_stacks)
        write_block(translation, first, end);
    pthread_mutex_unlock(&lock);
    for (size_t i = first; i < end; i++)
        watch(block, qemu_plugin_tb_get_insn(translation, i), end - i - 1);
    return block;
}

static void on_translation(uint64_t id, struct translation *translation)
{
    size_t count = qemu_plugin_tb_n_insns(translation);

    (void)id;
    if (with_stacks && address_of(translation, 0) >> SLOT_SHIFT == 0) /* the firmware and GRUB */
        return;
    /*
     * QEMU 7.2 leaves an instruction that crosses a page to the next translation, but lists its
     * first bytes in this one too. So a last instruction that might be such is counted by itself.
     */
    size_t last = count - 1;
    if (last > 0 && address_of(translation, last) % PAGE_BYTES > PAGE_BYTES - LONGEST_INSTRUCTION) {
        struct instruction *doubtful = qemu_plugin_tb_get_insn(translation, last);
        if (qemu_plugin_insn_size(doubtful) > 0)
            qemu_plugin_register_vcpu_insn_exec_cb(doubtful, on_block, READS_NO_REGISTERS,
                                                   new_block(translation, last, count));
        count = last;
    }
    qemu_plugin_register_vcpu_tb_exec_cb(translation, on_block, READS_NO_REGISTERS,
                                         new_block(translation, 0, count));
}

static void on_end(uint64_t id, void *data)
{
    (void)id, (void)data;
    pthread_mutex_lock(&lock);
    stacks_write(out);
    write_region();
    fputs("end\n", out);
    fflush(out);
    pthread_mutex_unlock(&lock);
}

int qemu_plugin_install(uint64_t id, const void *machine, int argc, char **argv)
{
    (void)machine;
    for (int i = 0; i < argc; i++) {
        if (strncmp(argv[i], "out=", 4) == 0 && !out)
            out = fopen(argv[i] + 4, "w");
        else if (strcmp(argv[i], "stacks=off") == 0)
            with_stacks = false;
    }
    if (!out)
        return -1;
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, on_end, NULL);
    return 0;
}
