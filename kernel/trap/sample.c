#include <arch/clock.h>
#include <process/process.h>
#include <trap/fault.h>
#include <trap/sample.h>

/*
 * Each server in a chain has its own tally, in its own record, so one that spins on calls to
 * another is found and the other is not blamed. A server can forge its tally, as it can block for
 * ever. It cannot touch another's, and nothing read here is trusted with more than its writer's
 * life.
 */
static bool has_spun(const struct thread *thread, const struct cap_group *server, uint64_t ns)
{
    struct call_record *record = server->records[thread->index];
    uint32_t endpoint = record->entered - 1;
    struct spin_tally seen = {.blocks = thread->blocks};

    /* A count starts again with each connection, which the badge tells apart. */
    if (server->handlers && endpoint < MAX_ENDPOINTS) {
        seen.badge = server->handlers->badges[endpoint];
        seen.calls = record->calls[endpoint];
    }
    if (seen.badge == record->spin.badge && seen.calls == record->spin.calls &&
        seen.blocks == record->spin.blocks)
        seen.ns = record->spin.ns + ns;
    record->spin = seen;
    return seen.ns >= server->spin_limit_ns;
}

struct next sample_thread(struct thread *thread)
{
    struct cap_group *group = thread->group;
    uint64_t ns = this_cpu->uncharged_ns;

    this_cpu->uncharged_ns = 0;
    if (ns && cap_group_is_alive(group) && group->records[thread->index]) {
        group->records[thread->index]->cpu_ns += ns;
        info_page(group)->cpu_ns = group->cpu_ns += ns;
    }
    if (ns && group->spin_limit_ns && group != thread->home && has_spun(thread, group, ns))
        return fault(group, STATUS_SPUN, 0, "it spun for %lu ms in one call",
                     group->spin_limit_ns / NS_PER_MS);
    if (unlikely(thread->home->is_overdrawn) && cap_group_is_alive(thread->home))
        return fault(thread->home, STATUS_KILLED, 0, "out of memory in a call to a server");
    return AS_SAVED;
}
