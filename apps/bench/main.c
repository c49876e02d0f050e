/* bench: the paper's measurements, in the running system. docs/performance.md has the methods. */
#include <string.h>

#include "bench.h"
#include "helper.h"

const struct benchmark benchmarks[] = {
    {"ipc", "round trip to an empty handler (client-server placement)", bench_ipc},
    {"chain", "call from ring 3, with 0, 1 or 2 more between servers", bench_chain},
    {"migrate", "live migration out of or into a domain", bench_migrate},
    {"http", "request for a 1 KiB page, client and server together", bench_http},
    {"apps", "request to nginx, Redis or memcached, client and server together", bench_apps},
    {"sqlite", "statement that commits by itself, on 10,000 records", bench_sqlite},
    {"kv", "request through an encryption server to a key-value store", bench_kv},
    {"throughput", "call, with this many CPUs calling one server at once", bench_throughput},
    {"domains", "use of a memory domain, from its begin to its end", bench_domains},
    {"start", "start of a program of 1 MiB, until it has ended", bench_start},
    {"command", "run of the program given after --", bench_command},
    {0},
};

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--helper") == 0)
        return helper_main(argc - 2, argv + 2) ? 0 : 1;
    if (argc > 3 && strcmp(argv[1], "--once") == 0)
        return run_once(argv[2], argv + 3);
    for (int i = 2; i < argc && strcmp(argv[1], "command") == 0; i++) {
        if (strcmp(argv[i], "--") == 0) {
            command_words = argv + i + 1;
            argc = i;
        }
    }
    return run_command_line(argc, argv);
}
