/* Memory domains in a server's handler, where the thread is a visitor. The server is a copy. */
#include "handler.h"

#include <chcore/epk.h>
#include <chcore/process.h>
#include <chcore/service.h>

#include "cases.h"

#define BOTH (PROT_READ | PROT_WRITE)
#define SERVED 16 /* in two groups */

enum operation {
    BEGIN,
    END,
    COUNT
};

static int served_ids[SERVED];
static volatile long *counters[SERVED];

static long handle(uint64_t operation, uint64_t index, uint64_t w2 __unused, uint64_t w3 __unused,
                   badge_t badge __unused)
{
    if (operation == COUNT)
        return ++*counters[index];
    return operation == BEGIN ? domain_begin(served_ids[index], BOTH)
                              : domain_end(served_ids[index]);
}

int serve_from_domains(void)
{
    if (alloc_domains(SERVED, served_ids) < 0)
        return 1;
    for (int i = 0; i < SERVED; i++) {
        counters[i] = domain_mmap(served_ids[i], NULL, 4096, BOTH, MAP_PRIVATE | MAP_ANONYMOUS);
        domain_begin(served_ids[i], BOTH);
        *counters[i] = 100L * i;
        domain_end(served_ids[i]);
    }
    return service_register("epk-server", handle, 0, NULL) < 0 ? 1 : (int)usys_thread_exit();
}

static ipc_struct_t server;

static long ask(enum operation operation, int index)
{
    return ipc_call_words(&server, operation, (uint64_t)index, 0, 0);
}

/* What it has begun, a thread holds from one call to the next. Anything else ends the server. */
static void visit(int held, int other, bool ends)
{
    char *argv[] = {"epk", "--child", "server", NULL};
    long pid = process_spawn(&(struct spawn_options){.program = "epk", .argv = argv}, NULL);

    REQUIRE(pid > 0 && service_connect(&server, "epk-server", 0) >= 0);
    CHECK_EQ(ask(BEGIN, held), 0);
    CHECK_EQ(ask(COUNT, held), 100 * held + 1);
    CHECK_EQ(ask(COUNT, held), 100 * held + 2);
    if (ends)
        CHECK_EQ(ask(END, held), 0);
    if (!CHECK_EQ(ask(COUNT, other), -EOWNERDEAD))
        process_kill_pid((uint32_t)pid, 9, 0, NULL);
    process_wait((uint32_t)pid, DEADLINE_NEVER, NULL);
    ipc_close_connection(&server);
}

int visit_servers(void)
{
    visit(0, 1, false);
    visit(15, 0, false);
    visit(1, 1, true);
    if (test_state.failed)
        printf("%s\n", test_state.reason);
    return test_state.failed;
}
