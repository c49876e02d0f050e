#include "platform.h"

#include <errno.h>
#include <inttypes.h>

#include <chcore/clock.h>
#include <chcore/epk.h>
#include <chcore/process.h>
#include <chcore/service.h>

void platform_announce_ready(void)
{
    process_renounce();
    service_ready();
}

/* A vault is a memory domain. */
int platform_make_vault(size_t bytes, void **memory)
{
    int domain;

    if (alloc_domains(1, &domain) < 0)
        return -errno;
    *memory = domain_mmap(domain, NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
    if (*memory != MAP_FAILED)
        return domain;
    int error = -errno;
    free_domains(1, &domain);
    return error;
}

/* These two are out of line, so that they cost the usual loop no register. Neither can fail. */
__attribute__((noinline)) void platform_open_vault(int vault)
{
    domain_begin(vault, PROT_READ | PROT_WRITE);
}

__attribute__((noinline)) void platform_close_vault(int vault)
{
    domain_end(vault);
}

void platform_destroy_vault(int vault)
{
    free_domains(1, &vault);
}

/* A process chooses its children's names, so a name may hold anything. */
static void name_cell(FILE *out, const char *name)
{
    fputs("<td>", out);
    for (; *name; name++) {
        if (*name == '<' || *name == '>' || *name == '&')
            fprintf(out, "&#%d;", *name);
        else
            fputc(*name, out);
    }
}

static void summary(FILE *out)
{
    struct system_info info = {0};

    usys_system_info(&info);
    fprintf(out,
            "<p>Up for %llu s, with %" PRIu64 " of %" PRIu64 " MiB and %u of %d keys free. "
            "Gates have carried %" PRIu64 " calls.</p>\n",
            clock_now() / NS_PER_SECOND, info.free_bytes >> 20, info.total_bytes >> 20,
            (unsigned)info.free_keys, MAX_DOMAINS, info.events.gate_calls);
}

static void process_rows(FILE *out)
{
    struct process_entry entry = {0};

    for (long pid = 0; (pid = process_next((uint32_t)pid, &entry)) > 0;) {
        const char *placement = placement_name(entry.info.placement);
        char key[16] = "";
        if (entry.info.key)
            snprintf(key, sizeof(key), "%u", (unsigned)entry.info.key);
        fprintf(out, "<tr class=\"%s\">", placement);
        name_cell(out, entry.info.name);
        fprintf(out, "<td>%s<td>%s<td>%ld<td>%u<td>%" PRIu64 "<td>%" PRIu64 "<td>%u\n", placement,
                key, pid, (unsigned)entry.restarts, entry.info.resident_bytes >> 10,
                entry.info.calls_served, (unsigned)entry.info.space);
    }
}

static void connection_rows(FILE *out)
{
    struct process_entry client = {0}, server = {0};
    struct connection_info info = {0};

    for (long pid = 0; (pid = process_next((uint32_t)pid, &client)) > 0;) {
        for (long at = 0; (at = process_connection((uint32_t)pid, (uint32_t)at, &info)) >= 0;
             at++) {
            if (process_describe(info.server_pid, &server) < 0)
                continue;
            fprintf(out, "<tr class=\"%s\">", info.is_gate ? "gate" : "carried");
            name_cell(out, client.info.name);
            name_cell(out, server.info.name);
            fprintf(out, "<td>%s<td>%" PRIu64 "<td>%" PRIu64 "\n", carrier_name(info.carrier),
                    info.gate_calls, info.kernel_calls);
        }
    }
}

void platform_describe_system(FILE *out)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<title>ChCore now</title>\n<link rel=\"stylesheet\" href=\"/style.css\">\n",
          out);
    summary(out);
    fputs("<h2>Processes</h2>\n<table>\n"
          "<tr><th>Name<th>Placement<th>Key<th>Pid<th>Restarts<th>KiB<th>Calls served<th>Space\n",
          out);
    process_rows(out);
    fputs("</table>\n<h2>Connections</h2>\n<table>\n"
          "<tr><th>Client<th>Server<th>Carried by<th>Gate calls<th>Kernel calls\n",
          out);
    connection_rows(out);
    fputs("</table>\n</html>\n", out);
}
