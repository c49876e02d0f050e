/*
 * bench migrate: what the kernel spends on moving a server that has written to all of its memory.
 * The figure is the kernel's own, so it leaves out the request's way through procmgr.
 */
#include <string.h>

#include <chcore/process.h>

#include "arrangement.h"
#include "bench.h"
#include "helper.h"
#include "sampler.h"

#define MIB ((size_t)1 << 20)

enum move {
    MOVE_OUT,
    MOVE_IN,
    MOVE_IN_NEW_KEY,
};

struct migrate_case {
    const char *name;
    size_t bytes;
    enum move move;
    uint32_t map_flags;
    enum placement inside; /* what it moves out of, or into */
};

static const struct migrate_case cases[] = {
    {"out-1m", MIB, MOVE_OUT, 0, PLACEMENT_KERNEL},
    {"in-1m", MIB, MOVE_IN, 0, PLACEMENT_KERNEL},
    {"out-1m-shared", MIB, MOVE_OUT, 0, PLACEMENT_SHARED},
    {"in-1m-shared", MIB, MOVE_IN, 0, PLACEMENT_SHARED},
    {"out-128m", 128 * MIB, MOVE_OUT, 0, PLACEMENT_KERNEL},
    {"in-128m", 128 * MIB, MOVE_IN, 0, PLACEMENT_KERNEL},
    {"out-128m-shared", 128 * MIB, MOVE_OUT, 0, PLACEMENT_SHARED},
    {"in-128m-shared", 128 * MIB, MOVE_IN, 0, PLACEMENT_SHARED},
    {"in-128m-new-key", 128 * MIB, MOVE_IN_NEW_KEY, 0, PLACEMENT_KERNEL},
    {"in-128m-new-key-4k", 128 * MIB, MOVE_IN_NEW_KEY, VM_SMALL_PAGES, PLACEMENT_KERNEL},
};

static struct helper subject;
static uint32_t subject_key; /* the one that it has, or had last */
static struct helper rivals[MAX_DOMAINS];

static bool dismiss_rivals(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (rivals[i].pid && !place(rivals[i].pid, PLACEMENT_USER, NULL))
            return false;
    return true;
}

/* Nobody can ask for a key by number, so rivals move in until one gets it. The rest then leave. */
static bool let_rival_take_key(void)
{
    for (unsigned i = 0; i < MAX_DOMAINS; i++) {
        struct migration_cost cost;
        if (!rivals[i].pid && !helper_start(&rivals[i], HELPER_EMPTY, NULL))
            return false;
        if (!place(rivals[i].pid, PLACEMENT_KERNEL, &cost))
            return false;
        if (cost.key == subject_key)
            return dismiss_rivals(i);
    }
    return complain("no other process was given key %u", (unsigned)subject_key);
}

static bool prepare_move(const void *context)
{
    const struct migrate_case *migration = context;
    struct process_entry entry;

    if (!dismiss_rivals(MAX_DOMAINS) || !place(subject.pid, migration->inside, NULL))
        return false;
    if (process_describe(subject.pid, &entry) < 0)
        return complain("%s has gone", subject.name);
    if (entry.info.resident_bytes < migration->bytes)
        return complain("%s holds less memory than it wrote to", subject.name);
    subject_key = entry.info.key;

    if (migration->move == MOVE_OUT)
        return true;
    return place(subject.pid, PLACEMENT_USER, NULL) &&
           (migration->move == MOVE_IN || let_rival_take_key());
}

/* Whether the kernel's account is of the move that the case is named for. */
static bool is_as_named(const struct migrate_case *migration, const struct migration_cost *cost)
{
    if (migration->move == MOVE_OUT)
        return cost->ticks > 0;
    if (migration->move == MOVE_IN)
        return cost->key == subject_key;
    size_t page = migration->map_flags & VM_SMALL_PAGES ? PAGE_BYTES : LARGE_PAGE_BYTES;
    return cost->key != subject_key && cost->entries_rekeyed >= migration->bytes / page;
}

static uint64_t time_move(const void *context, unsigned operations)
{
    const struct migrate_case *migration = context;
    struct migration_cost cost;

    (void)operations;
    if (!place(subject.pid, migration->move == MOVE_OUT ? PLACEMENT_USER : migration->inside,
               &cost))
        return BATCH_FAILED;
    if (!is_as_named(migration, &cost)) {
        complain("not the intended move: key %u became %u, and %lu entries changed",
                 (unsigned)subject_key, (unsigned)cost.key, (unsigned long)cost.entries_rekeyed);
        return BATCH_FAILED;
    }
    return cost.ticks;
}

static bool ask_subject(enum memory_operation operation, const struct migrate_case *migration)
{
    long error =
        ipc_call_words(&subject.connection, operation, migration->bytes, migration->map_flags, 0);
    return error >= 0 ||
           complain("cannot %s %zu MiB: %s", operation == MEMORY_FILL ? "fill" : "read back",
                    migration->bytes / MIB, strerror((int)-error));
}

/* Filling 128 MiB is slow under emulation, so cases that can share a subject do. */
static bool provide_subject(const struct migrate_case *migration)
{
    static struct migrate_case filled_for;

    if (subject.pid && filled_for.bytes == migration->bytes &&
        filled_for.map_flags == migration->map_flags)
        return true;
    helper_stop(&subject);
    filled_for = *migration;
    /* With a key first. In the kernel, a page fault is cheapest. */
    if (helper_start(&subject, HELPER_MEMORY, NULL) &&
        place(subject.pid, migration->inside, NULL) && ask_subject(MEMORY_FILL, migration))
        return true;
    helper_stop(&subject);
    return false;
}

bool bench_migrate(void)
{
    if (calls_are_direct())
        return complain("domains=direct has no gates to make, so its migrations would mislead");
    bool all = place_self(PLACEMENT_USER);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct workload workload = {
            .name = cases[i].name,
            .operations = 1,
            .samples = 15,
            .prepare = prepare_move,
            .run = time_move,
            .context = &cases[i],
        };
        if (!is_wanted(cases[i].name))
            continue;
        begin_case(cases[i].name);
        all &= provide_subject(&cases[i]) && measure(&workload) &&
               ask_subject(MEMORY_CHECK, &cases[i]);
    }
    helper_stop(&subject);
    for (unsigned i = 0; i < MAX_DOMAINS; i++)
        helper_stop(&rivals[i]);
    return all;
}
