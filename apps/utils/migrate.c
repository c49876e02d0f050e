#include <stdio.h>
#include <string.h>

#include <chcore/process.h>

#include "utility.h"

const char utility_usage[] = "migrate NAME|PID kernel|shared|user|auto";

int main(int argc, char **argv)
{
    struct migration_cost cost;
    struct refusal why;

    offer_help(argc, argv);
    if (argc == 3 && strcmp(argv[2], "auto") == 0)
        return process_unpin(argv[1], &why) < 0 ? fail("%s: %s", argv[1], why.text) : 0;
    int placement = argc == 3 ? placement_parse(argv[2]) : -1;
    if (placement < 0)
        usage();

    long moved = process_pin(argv[1], placement, &cost, &why);
    if (moved < 0)
        return fail("%s: %s", argv[1], why.text);
    if (!moved) {
        printf("%s is already placed %s\n", argv[1], argv[2]);
        return finish(0);
    }
    if (placement == PLACEMENT_KERNEL)
        printf("%s moved to kernel (ring 0, key %u)", argv[1], cost.key);
    else if (placement == PLACEMENT_SHARED)
        printf("%s moved to shared (ring 3, key %u)", argv[1], cost.key);
    else
        printf("%s moved to user (ring 3)", argv[1]);
    printf(" in %lu %s; connections changed: %u, entries rekeyed: %lu\n", cost.ticks,
           clock_unit_name(), cost.connections_changed, cost.entries_rekeyed);
    return finish(0);
}
