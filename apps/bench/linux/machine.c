/* Linux has no counts of its own to offer. In the emulator, tools/profiler takes them instead. */
#include "../machine.h"

#include <stdlib.h>
#include <string.h>

/* CHCORE_CLOCK is what the boot option `clock` is to ChCore. */
enum clock_unit machine_clock(void)
{
    const char *clock = getenv("CHCORE_CLOCK");

    if (!clock || strcmp(clock, "hardware") == 0)
        return CLOCK_CYCLES;
    return strcmp(clock, "icount") == 0 ? CLOCK_INSTRUCTIONS : CLOCK_EMULATED_TICKS;
}

bool machine_counts_events(void)
{
    return false;
}

bool machine_read_events(uint64_t counts[EVENT_COUNT])
{
    memset(counts, 0, EVENT_COUNT * sizeof(*counts));
    return true;
}

bool machine_run(bool (*benchmark)(void))
{
    return benchmark();
}
