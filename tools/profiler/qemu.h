/* The few calls of QEMU's plugin interface that we use, at its version 1. Debian has no header. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PLUGIN_VERSION 1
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
const void *qemu_plugin_insn_data(const struct instruction *);
size_t qemu_plugin_insn_size(const struct instruction *);
_Bool qemu_plugin_mem_is_store(uint32_t kind);

/* What QEMU looks for in a plugin. */
extern int qemu_plugin_version;
int qemu_plugin_install(uint64_t id, const void *machine, int argc, char **argv);
