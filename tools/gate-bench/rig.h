/*
 * Runs the generator's gates in a Linux process, on real protection keys.
 *
 * A domain here is a key and some memory under it. The one difference from the kernel is that
 * key 0 stays open to every domain: Linux itself writes to a thread's memory under the thread's
 * PKRU, and the index page has no other way to be readable by all.
 *
 * For one thread only. What cannot be set up ends the process with a message.
 */
#pragma once

#include <chcore/ipc.h>
#include <gates/gate.h>

#define RIG_BADGE 0xbad9e0000001ull
#define RIG_BUSY (-35)
#define RIG_STACK_BYTES 0x40000

/* What the stock servers use; and all that a gate can see to in a process of Linux's, which owns
 * FS. */
#define RIG_STOCK_USES (USES_XMM(0) | USES_XMM(1))
#define RIG_ALL_USES (USES_EVERYTHING & ~USES_FS & ~(__builtin_cpu_supports("avx") ? 0 : USES_AVX))

struct rig_domain {
    int key;
    uint32_t pkru;
    uint8_t *memory;
    struct call_record *record; /* the handler's stack ends here */
    uint32_t endpoints;
    uint32_t uses; /* what its connections are tailored to */
};

struct rig_connection {
    ipc_struct_t client; /* for ipc_call_words() */
    uint32_t client_pkru;
    const uint64_t *calls; /* that have reached the handler */
    uint8_t *client_page;
    uint8_t *server_page;
};

/* Why gates cannot run on this machine, or NULL if they can. */
const char *rig_obstacle(void);

/* Both need every key open: see rig_set_pkru(). */
struct rig_domain rig_new_domain(uint32_t uses);
struct rig_connection rig_connect(struct rig_domain *client, struct rig_domain *server,
                                  ipc_handler *handler, bool keep_registers);

/* For measuring. */
ipc_handler rig_empty_handler;
void rig_stay_on_cpu(int cpu);

/* Becomes the domain with this PKRU. 0 opens every key. */
static inline void rig_set_pkru(uint32_t pkru)
{
    __asm__ volatile("wrpkru" : : "a"(pkru), "c"(0), "d"(0) : "memory");
}

static inline uint32_t rig_pkru(void)
{
    uint32_t pkru;

    __asm__ volatile("rdpkru" : "=a"(pkru) : "c"(0) : "rdx");
    return pkru;
}
