/* Takes the lease and gives it back. `lease-client crash` dies in between. */
#include "lease.h"

int main(int argc, char **argv)
{
    ipc_struct_t server;

    MUST(service_connect(&server, "lease", 0));
    bool was_abandoned = MUST(lease_call_take(&server, NULL, NULL, NULL));
    puts(was_abandoned ? "took the lease from a dead holder" : "took the lease");
    fflush(stdout);
    if (argc > 1 && strcmp(argv[1], "crash") == 0)
        __builtin_trap();
    MUST(lease_call_give(&server, NULL, NULL, NULL));
    return 0;
}
