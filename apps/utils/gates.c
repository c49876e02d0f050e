#include <stdio.h>
#include <string.h>

#include <chcore/json.h>
#include <chcore/process.h>
#include <chcore/uses.h>

#include "gate_listing.h"
#include "utility.h"

#define END_COLUMNS 24 /* "virtio-net (100, kernel)" */

const char utility_usage[] = "gates [--json | --disassemble [CLIENT SERVER]]";

static void print_json(const struct process_info *client, const struct process_info *server,
                       const struct connection_info *connection)
{
    struct json line = json_begin(stdout);

    json_string(&line, "client", client->name);
    json_uint(&line, "client_pid", client->pid);
    json_string(&line, "client_placement", placement_name(client->placement));
    json_string(&line, "client_uses", uses_in_words(connection->client_uses).text);
    json_string(&line, "server", server->name);
    json_uint(&line, "server_pid", server->pid);
    json_string(&line, "server_placement", placement_name(server->placement));
    json_string(&line, "server_uses", uses_in_words(connection->server_uses).text);
    json_string(&line, "carried_by", carrier_name(connection->carrier));
    json_uint(&line, "gate_calls", connection->gate_calls);
    json_uint(&line, "kernel_calls", connection->kernel_calls);
    json_end(&line);
}

static void print_end(const struct process_info *process)
{
    char text[PROCESS_NAME_BYTES + 32];

    snprintf(text, sizeof(text), "%s (%u, %s)", process->name, process->pid,
             placement_name(process->placement));
    printf("%-*s ", END_COLUMNS, text);
}

static void print_row(const struct process_info *client, const struct process_info *server,
                      const struct connection_info *connection)
{
    print_end(client);
    print_end(server);
    printf("%-10s %10lu %12lu\n", carrier_name(connection->carrier), connection->gate_calls,
           connection->kernel_calls);
}

static void print_connections(const struct process_info *client, bool json)
{
    struct connection_info connection;
    struct process_entry server;
    long number = -1;

    while ((number = process_connection(client->pid, (uint32_t)(number + 1), &connection)) >= 0)
        if (process_describe(connection.server_pid, &server) == 0)
            (json ? print_json : print_row)(client, &server.info, &connection);
}

static bool is_named(const struct process_info *process, const char *name)
{
    return !name || !strcmp(process->name, name) || parse_number(name, UINT32_MAX) == process->pid;
}

static void print_half(const char *title, const struct process_info *end, uint32_t uses)
{
    printf("%s, in %s (", title, end->name);
    if (end->placement != PLACEMENT_KERNEL)
        printf("space %u%s", end->space, end->key ? ", " : "");
    if (end->key)
        printf("key %u", end->key);
    printf("):\n  Its code uses: %s\n", uses_in_words(uses).text);
}

/* A bridge's page begins with the landing of one way across, and ends with the start of the other.
 */
static void print_gate(const struct process_info *client, const struct process_info *server,
                       const struct connection_info *gate, const struct gate_pages *pages)
{
    bool is_bridge = gate->carrier == BY_VMFUNC;

    print_half("The call", client, gate->client_uses);
    print_gate_page(pages->client, gate->client_entry);
    if (is_bridge) {
        puts("  The end of the bridge's first page:");
        print_gate_page_end(pages->client_bridge, gate->bridge);
    }
    putchar('\n');
    print_half("The handler's call and the return", server, gate->server_uses);
    if (is_bridge) {
        puts("  The start of the bridge's second page:");
        print_gate_page(pages->server_bridge, gate->bridge + PAGE_BYTES);
        puts("  The server's entry:");
    }
    print_gate_page(pages->server, gate->server_entry);
    if (!is_bridge)
        return;
    puts("  The end of the bridge's second page:");
    print_gate_page_end(pages->server_bridge, gate->bridge + PAGE_BYTES);
    printf("\nBack in %s, the start of the bridge's third page:\n", client->name);
    print_gate_page(pages->client_bridge, gate->bridge + 2UL * PAGE_BYTES);
}

/* The first gate from one to the other; NULL stands for any process. */
static int disassemble(const char *client_name, const char *server_name)
{
    static struct gate_pages pages;
    struct process_entry client, server;
    struct connection_info gate;

    for (long pid = 0; (pid = process_next((uint32_t)pid, &client)) > 0;) {
        for (long number = 0; is_named(&client.info, client_name) &&
                              (number = process_connection(pid, number, &gate)) >= 0;
             number++) {
            if (process_describe(gate.server_pid, &server) < 0 ||
                !is_named(&server.info, server_name) || process_gate(pid, number, &pages) < 0)
                continue;
            print_gate(&client.info, &server.info, &gate, &pages);
            return 0;
        }
    }
    return fail("no such gate: one joins two processes in one space, or two spaces by VMFUNC; "
                "`gates` lists them");
}

int main(int argc, char **argv)
{
    if ((argc == 2 || argc == 4) && !strcmp(argv[1], "--disassemble"))
        return finish(disassemble(argv[2], argc == 4 ? argv[3] : NULL));

    bool json = wants_json(argc, argv);
    struct process_entry client;
    long pid = 0;

    if (!json)
        printf("%-*s %-*s CARRIED BY GATE CALLS KERNEL CALLS\n", END_COLUMNS, "CLIENT", END_COLUMNS,
               "SERVER");
    while ((pid = process_next((uint32_t)pid, &client)) > 0)
        print_connections(&client.info, json);
    return finish(pid == -ESRCH ? 0 : fail("%s", strerror((int)-pid)));
}
