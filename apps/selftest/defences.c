#include "defences.h"

#include <chcore/syscall.h>

static struct system_info describe_system(void)
{
    struct system_info info = {0};

    usys_system_info(&info);
    return info;
}

const char *defence_missing(unsigned needs)
{
    struct monitor_info monitor = {0};

    usys_monitor_info(&monitor);
    if ((needs & NEEDS_KEYS) && !monitor.keys_enforced)
        return "this CPU does not enforce keys in ring 0";
    if ((needs & NEEDS_MONITOR) && monitor.backend == MONITOR_NONE)
        return "there is no monitor";
    if ((needs & NEEDS_SCANNER) && describe_system().scanner_is_off)
        return "the scanner is off";
    return NULL;
}

uintptr_t kernel_canary_address(void)
{
    return describe_system().canary_address;
}

bool kernel_canary_is_intact(void)
{
    return describe_system().canary_is_intact;
}
