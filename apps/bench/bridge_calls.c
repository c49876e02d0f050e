#include "bridge_calls.h"

#include <chcore/process.h>

#define MOST_CONNECTIONS 1024

struct look {
    size_t count;
    struct sighting {
        uintptr_t entry; /* no two connections have the same at one time */
        uint32_t server_pid;
        uint64_t calls;
    } connections[MOST_CONNECTIONS];
};

static uint64_t calls_since(const struct look *earlier, const struct sighting *now)
{
    for (size_t i = 0; i < earlier->count; i++) {
        const struct sighting *then = &earlier->connections[i];
        if (then->entry == now->entry && then->server_pid == now->server_pid &&
            then->calls <= now->calls)
            return now->calls - then->calls;
    }
    return now->calls;
}

struct bridge_calls count_bridge_calls(void)
{
    static struct bridge_calls total;
    static struct look looks[2];
    static unsigned turn;
    const struct look *earlier = &looks[turn++ % 2];
    struct look *look = &looks[turn % 2];
    struct process_entry client, server;
    struct connection_info info;

    look->count = 0;
    for (long pid = 0; (pid = process_next((uint32_t)pid, &client)) > 0;) {
        for (long at = 0; look->count < MOST_CONNECTIONS &&
                          (at = process_connection((uint32_t)pid, (uint32_t)at, &info)) >= 0;
             at++) {
            struct sighting *now = &look->connections[look->count++];

            *now = (struct sighting){info.client_entry, info.server_pid, info.gate_calls};
            if (info.carrier != BY_VMFUNC || process_describe(info.server_pid, &server) < 0)
                continue;
            uint64_t calls = calls_since(earlier, now);
            total.all += calls;
            total.without_keys += client.info.key || server.info.key ? 0 : calls;
        }
    }
    return total;
}
