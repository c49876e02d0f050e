/* demo: a tour of ChCore in five steps. Every line that it prints is observed, then and there. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../httpload/load.h"
#include "../httpload/placements.h"
#include "containment.h"

#define CLIENTS 4
#define QUIET_REQUESTS 200
#define REQUESTS_PER_MOVE 50
#define MOVES ((uint64_t)2 * WEB_SERVER_COUNT)

#define REQUESTS_PER_PLACEMENT 20

static struct placements web;
static enum placement home; /* the servers': `kernel`, or `shared` on a machine without that */

static bool fail(const char *what, const char *why)
{
    fprintf(stderr, "demo: %s: %s\n", what, why);
    return false;
}

static bool show_placement(enum web_process process)
{
    const char *name = web_process_names[process];
    struct process_entry entry;

    if (process_describe(web.pids[process], &entry) < 0)
        return fail(name, "it has ended");
    if (entry.info.placement == PLACEMENT_KERNEL)
        printf("   %-9s ring 0, in the domain of protection key %" PRIu32 "\n", name,
               entry.info.key);
    else if (entry.info.placement == PLACEMENT_SHARED)
        printf("   %-9s ring 3, with protection key %" PRIu32 " in shared space %" PRIu32 "\n",
               name, entry.info.key, entry.info.space);
    else
        printf("   %-9s ring 3, in an address space of its own\n", name);
    return true;
}

static bool show_servers(void)
{
    for (unsigned i = 0; i < WEB_SERVER_COUNT; i++)
        if (placements_move(&web, i, home, NULL) < 0 || !show_placement(i))
            return false;
    return show_placement(WEB_HTTPD);
}

static bool make_requests(uint64_t count, void (*in_flight)(uint64_t, void *), void *context)
{
    const struct load_plan plan = {
        .root = "/www",
        .target = "/index.html",
        .port = 80,
        .clients = CLIENTS,
        .in_flight = in_flight,
        .context = context,
    };
    struct load *load;

    int error = load_create(&plan, &load);
    if (error)
        return fail("cannot make requests", strerror(-error));
    struct load_totals totals = *load_run(load, count);
    load_destroy(load);

    printf("   GET %s: %" PRIu64 " requests from %d clients, %" PRIu64 " failed, %" PRIu64
           " bytes checked\n",
           plan.target, totals.requests, CLIENTS, totals.failed, totals.bytes);
    return totals.failed == 0 || fail("a request failed", totals.first_failure);
}

/* All zero if there is none. */
static struct connection_info connection_of(enum web_process client, enum web_process server)
{
    struct connection_info connection;

    for (long at = 0; (at = process_connection(web.pids[client], (uint32_t)at, &connection)) >= 0;
         at++)
        if (connection.server_pid == web.pids[server])
            return connection;
    return (struct connection_info){0};
}

static uint64_t gate_calls(enum web_process client, enum web_process server)
{
    return connection_of(client, server).gate_calls;
}

static bool show_gate(enum web_process client, enum web_process server, uint64_t calls_before)
{
    uint64_t calls = gate_calls(client, server) - calls_before;
    printf("   %s -> %s: %" PRIu64 " calls through a gate, without entering the core kernel\n",
           web_process_names[client], web_process_names[server], calls);
    return calls > 0 || fail(web_process_names[server], "no call came through its gate");
}

static bool show_http(void)
{
    uint64_t to_tcpip = gate_calls(WEB_SOCKET, WEB_TCPIP);
    uint64_t to_loopback = gate_calls(WEB_TCPIP, WEB_LOOPBACK);

    return make_requests(QUIET_REQUESTS, NULL, NULL) &&
           show_gate(WEB_SOCKET, WEB_TCPIP, to_tcpip) &&
           show_gate(WEB_TCPIP, WEB_LOOPBACK, to_loopback);
}

/* The three servers leave their domains one by one, and then return. */
static void move_when_due(uint64_t request, void *context)
{
    uint64_t *moved = context;
    uint64_t move = request / REQUESTS_PER_MOVE - 1;
    if (request % REQUESTS_PER_MOVE != 0 || move >= MOVES)
        return;

    enum web_process server = move % WEB_SERVER_COUNT;
    bool out = move < WEB_SERVER_COUNT;
    struct migration_cost cost;
    if (placements_move(&web, server, out ? PLACEMENT_USER : home, &cost) <= 0)
        return;
    ++*moved;
    const char *way = out ? "ring 0 -> ring 3" : "ring 3 -> ring 0";
    if (home == PLACEMENT_SHARED)
        way = out ? "shared -> user" : "user -> shared";
    printf("   at request %3" PRIu64 ": %-9s %s %10" PRIu64 " %s\n", request,
           web_process_names[server], way, cost.ticks, clock_unit_name());
}

static bool show_migration(void)
{
    uint64_t moved = 0;
    return make_requests((MOVES + 1) * REQUESTS_PER_MOVE, move_when_due, &moved) &&
           (moved == MOVES || fail("migration", "a server did not move"));
}

/* tcpip's client moves with it, since a gate needs both of its ends in one space. */
static bool show_tcpip_placed(enum placement placement)
{
    if (placements_move(&web, WEB_TCPIP, placement, NULL) < 0 ||
        placements_move(&web, WEB_SOCKET, placement, NULL) < 0 || !show_placement(WEB_TCPIP) ||
        !make_requests(REQUESTS_PER_PLACEMENT, NULL, NULL))
        return false;
    printf("   socket -> tcpip, both placed %s, is carried by: %s\n\n", placement_name(placement),
           carrier_name(connection_of(WEB_SOCKET, WEB_TCPIP).carrier));
    return true;
}

static bool show_ipc_table(void)
{
    char *const all[] = {"bench", "ipc", NULL};
    char *const in_ring_3[] = {"bench",    "ipc",       "call",         "shared-*",
                               "*-shared", "user-user", "syscall-user", NULL};
    char *const *argv = home == PLACEMENT_KERNEL ? all : in_ring_3;
    struct process_end end;
    struct refusal why;

    long pid = process_spawn(&(struct spawn_options){.program = "bench", .argv = argv}, &why);
    if (pid < 0)
        return fail("cannot run bench", why.text);
    return (process_wait((uint32_t)pid, DEADLINE_NEVER, &end) >= 0 && end.status == 0) ||
           fail("bench ipc", "it did not measure every case");
}

static bool show_costs(void)
{
    return show_tcpip_placed(PLACEMENT_USER) && show_tcpip_placed(PLACEMENT_SHARED) &&
           (home == PLACEMENT_SHARED || show_tcpip_placed(home)) && show_ipc_table();
}

static void misbehave_when_due(uint64_t request, void *context)
{
    unsigned *shown = context;
    uint64_t turn = request / REQUESTS_PER_MOVE - 1;

    if (request % REQUESTS_PER_MOVE == 0 && turn < MISCHIEF_COUNT)
        *shown += show_mischief((unsigned)turn, web.pids[WEB_TCPIP]);
}

static bool show_containment(void)
{
    unsigned shown = 0;
    return make_requests((uint64_t)(MISCHIEF_COUNT + 1) * REQUESTS_PER_MOVE, misbehave_when_due,
                         &shown) &&
           shown == MISCHIEF_COUNT;
}

static const struct {
    const char *title;
    bool (*show)(void);
    const char *title_if_shared; /* NULL if it is the same */
} steps[] = {
    {"The network servers run inside the kernel, isolated from it and each other", show_servers,
     "This machine refuses ring 0, so the network servers share one space, isolated by keys"},
    {"httpd answers through them, over lwIP and the loopback driver", show_http, NULL},
    {"Under that load, each server migrates out to user space and back", show_migration,
     "Under that load, each server migrates to a space of its own and back"},
    {"One server in each placement, and what a call then costs", show_costs, NULL},
    {"A misbehaving server is contained while HTTP goes on", show_containment, NULL},
};

int main(int argc, char **argv)
{
    if (argc > 1) {
        bool asked = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
        fputs("usage: demo\nShows HTTP through in-kernel servers, live migration, IPC costs"
              " and containment.\n",
              asked ? stdout : stderr);
        return asked ? 0 : 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (!placements_save(&web, "demo"))
        return 1;

    bool only_shared =
        !placement_is_offered(PLACEMENT_KERNEL) && placement_is_offered(PLACEMENT_SHARED);
    home = only_shared ? PLACEMENT_SHARED : PLACEMENT_KERNEL;

    bool passed = true;
    for (size_t i = 0; passed && i < sizeof(steps) / sizeof(*steps); i++) {
        const char *instead = home == PLACEMENT_SHARED ? steps[i].title_if_shared : NULL;
        printf("\n%zu. %s\n", i + 1, instead ? instead : steps[i].title);
        passed = steps[i].show();
    }
    if (!placements_restore(&web) || !passed)
        return 1;
    puts("\nBuilt with " LIBRARY_VERSIONS ".");
    puts("Every step passed. Try: ps, gates, migrate tcpip user, httpload, selftest, help");
    return 0;
}
