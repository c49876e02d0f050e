/* The few calls of QEMU's plugin interface that we use. Debian has no header. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define READS_NO_REGISTERS 0
#define LOADS_AND_STORES 3

struct translation;
struct instruction;

typedef void on_execution(unsigned cpu, void *data);
typedef void on_access(unsigned cpu, uint32_t kind, uint64_t address, void *data);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct translation *));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *data);
void qemu_plugin_register_vcpu_tb_exec_cb(struct translation *, on_execution *, int, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct instruction *, on_execution *, int, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct instruction *, on_access *, int, int, void *data);

size_t qemu_plugin_tb_n_insns(const struct translation *);
uint64_t qemu_plugin_insn_vaddr(const struct instruction *);
struct instruction *qemu_plugin_tb_get_insn(const struct translation *, size_t index);
size_t qemu_plugin_insn_size(const struct instruction *);
_Bool qemu_plugin_mem_is_store(uint32_t kind);

/* From version 3 on this fills the buffer. Before that it ignored it, and gave a pointer. */
const void *qemu_plugin_insn_data(const struct instruction *, void *buffer, size_t size);

/* We call neither. They tell the versions apart: version 2 lost the first, and 3 gained the other.
 */
void qemu_plugin_n_vcpus(void) __attribute__((weak));
void qemu_plugin_register_vcpu_tb_exec_cond_cb(void) __attribute__((weak));

/* What QEMU looks for in a plugin. */
extern int qemu_plugin_version;
int qemu_plugin_install(uint64_t id, const void *machine, int argc, char **argv);
