#include "machine.h"

#include <string.h>

#include <chcore/process.h>
#include <chcore/syscall.h>

#include "arrangement.h"
#include "bench.h"
#include "bridge_calls.h"
#include "helper.h"

static uint64_t own_events[EVENT_COUNT];

void machine_add_events(enum counted_event event, uint64_t count)
{
    own_events[event] += count;
}

enum clock_unit machine_clock(void)
{
    return process_page()->clock_unit;
}

bool machine_counts_events(void)
{
    return true;
}

bool machine_read_events(uint64_t counts[EVENT_COUNT])
{
    /* Static, so that no page fault falls between two readings. */
    static struct system_info system;
    static struct monitor_info monitor;
    const struct event_counts *events = &system.events;

    /* Looking at the bridges makes calls too. They are the same each time, and so cancel out. */
    struct bridge_calls bridges =
        system.vmfunc_refused[0] ? (struct bridge_calls){0} : count_bridge_calls();

    if (usys_system_info(&system) < 0 || usys_monitor_info(&monitor) < 0)
        return complain("cannot read the kernel's event counts");
    uint64_t switches = events->domain_entries + events->domain_exits + events->key_writes +
                        2 * (events->gate_calls - bridges.without_keys);
    counts[EVENT_VMFUNC] = events->view_changes + 2 * bridges.all;
    counts[EVENT_WRPKRU] = calls_are_direct() ? 0 : switches;
    counts[EVENT_RING_CROSSING] = events->ring3_entries + events->ring3_exits;
    counts[EVENT_CR3_WRITE] = counts[EVENT_RING_CROSSING] + events->tlb_flushes;
    counts[EVENT_GATE_CALL] = events->gate_calls;
    counts[EVENT_WATCHDOG_EXIT] = monitor.exits[0].count;
    counts[EVENT_VM_EXIT] = 0;
    for (unsigned i = 0; i < monitor.exit_kinds; i++)
        counts[EVENT_VM_EXIT] += monitor.exits[i].count;
    for (unsigned i = 0; i < EVENT_COUNT; i++)
        counts[i] += own_events[i];
    return true;
}

bool machine_run(bool (*benchmark)(void))
{
    struct process_entry self;
    long error = process_describe(process_page()->pid, &self);
    if (error < 0)
        return complain("cannot ask procmgr: %s", strerror((int)-error));

    bool all = benchmark();
    begin_case(NULL);
    return place_self(self.info.placement) && all;
}
