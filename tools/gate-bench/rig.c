#include "rig.h"

#include <cpuid.h>
#include <err.h>
#include <sched.h>
#include <sys/mman.h>

#define ENDPOINTS 8
#define PAGE ((size_t)PAGE_BYTES)

/* A domain's memory, in the order of a slot's. The entry pages have unmapped pages between them. */
#define AT_TABLE 0
#define AT_SYSCALL_PAGE PAGE
#define AT_ENTRIES (3 * PAGE)
#define AT_STACK (AT_ENTRIES + 2 * PAGE * ENDPOINTS)
#define AT_RECORD (AT_STACK + RIG_STACK_BYTES)
#define DOMAIN_BYTES (AT_RECORD + PAGE)

/* Not 0, so that a gate that ignored the index would miss the record. */
#define THREAD_OFFSET AREA_BYTES

struct table_row {
    ipc_handler *handler;
    badge_t badge;
};

const char *rig_obstacle(void)
{
    unsigned eax, ebx, ecx, edx;

    if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || !(ecx & bit_PKU))
        return "this CPU has no protection keys (PKU), or its hypervisor hides them";
    if (!(ecx & bit_OSPKE))
        return "Linux has not enabled protection keys (was it booted with nopku?)";
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_RDRND))
        return "this CPU has no RDRAND, which tokens are drawn from";
    return NULL;
}

static void *map(size_t size, int protection, int flags)
{
    void *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

    if (memory == MAP_FAILED)
        err(1, "cannot map memory");
    return memory;
}

static void protect(void *memory, size_t size, int protection, int key)
{
    if (pkey_mprotect(memory, size, protection, key) != 0)
        err(1, "cannot set a page's protection key");
}

static int new_key(void)
{
    int key = pkey_alloc(0, 0);

    if (key < 0)
        err(1, "cannot allocate a protection key");
    return key;
}

static uintptr_t index_word(void)
{
    static uint64_t *word;

    if (!word) {
        word = map(PAGE, PROT_READ | PROT_WRITE, MAP_32BIT);
        *word = THREAD_OFFSET;
        protect(word, PAGE, PROT_READ, 0);
    }
    return (uintptr_t)word;
}

/* Stands in for the kernel's key: no domain has it, so none can read a token. */
static int code_key(void)
{
    static int key;

    if (!key)
        key = new_key();
    return key;
}

struct rig_domain rig_new_domain(uint32_t uses)
{
    struct rig_domain domain = {
        .key = new_key(), .memory = map(DOMAIN_BYTES, PROT_NONE, 0), .uses = uses};

    domain.pkru = gate_pkru(domain.key) & gate_pkru(0);
    domain.record = (struct call_record *)(domain.memory + AT_RECORD);
    protect(domain.memory + AT_TABLE, PAGE, PROT_READ | PROT_WRITE, domain.key);
    protect(domain.memory + AT_STACK, DOMAIN_BYTES - AT_STACK, PROT_READ | PROT_WRITE, domain.key);
    protect(domain.memory + AT_SYSCALL_PAGE, PAGE, PROT_READ | PROT_WRITE, 0);
    gate_write_keep_state(uses, domain.memory + AT_SYSCALL_PAGE);
    protect(domain.memory + AT_SYSCALL_PAGE, PAGE, PROT_READ | PROT_EXEC, code_key());
    return domain;
}

static struct gate_end new_end(struct rig_domain *domain, bool keep_registers)
{
    if (domain->endpoints == ENDPOINTS)
        errx(1, "a domain has room for %d connections", ENDPOINTS);
    uint32_t endpoint = domain->endpoints++;
    uint8_t *page = domain->memory + AT_ENTRIES + 2 * PAGE * endpoint;

    protect(page, PAGE, PROT_READ | PROT_WRITE, 0);
    return (struct gate_end){
        .page = page,
        .entry = (uintptr_t)page,
        .syscall_page = (uintptr_t)domain->memory + AT_SYSCALL_PAGE,
        .records = (uintptr_t)domain->record - THREAD_OFFSET,
        .endpoint = endpoint,
        .pkru = domain->pkru,
        .keep_registers = keep_registers,
        .uses = domain->uses,
    };
}

struct rig_connection rig_connect(struct rig_domain *client, struct rig_domain *server,
                                  ipc_handler *handler, bool keep_registers)
{
    struct table_row *row = (struct table_row *)(server->memory + AT_TABLE) + server->endpoints;
    struct gate_connection plan = {
        .client = new_end(client, keep_registers),
        .server = new_end(server, keep_registers),
        .handler_word = (uintptr_t)&row->handler,
        .badge_word = (uintptr_t)&row->badge,
        .index_word = index_word(),
        .busy_result = RIG_BUSY,
    };
    const struct rig_connection made = {
        .client = {.entry = plan.client.entry, .endpoint = plan.client.endpoint},
        .client_pkru = client->pkru,
        .calls = &server->record->calls[plan.server.endpoint],
        .client_page = (uint8_t *)plan.client.entry,
        .server_page = (uint8_t *)plan.server.entry,
    };

    *row = (struct table_row){handler, RIG_BADGE};
    if (!gate_write_gates(&plan))
        errx(1, "the generator refused to make a gate");
    protect(made.client_page, PAGE, PROT_READ | PROT_EXEC, code_key());
    protect(made.server_page, PAGE, PROT_READ | PROT_EXEC, code_key());
    return made;
}

long rig_empty_handler(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3, badge_t badge)
{
    (void)w0, (void)w1, (void)w2, (void)w3, (void)badge;
    return 0;
}

void rig_stay_on_cpu(int cpu)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    if (sched_setaffinity(0, sizeof(one), &one) != 0)
        err(1, "cannot stay on CPU %d", cpu);
}
