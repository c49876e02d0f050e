#include "placements.h"

#include <stdio.h>
#include <string.h>

const char *const web_process_names[WEB_PROCESS_COUNT] = {"socket", "tcpip", "loopback", "httpd"};

/* Of several with one name this takes the oldest, which is the one that the system started. */
static bool find(const char *name, struct process_entry *entry)
{
    long pid = 0;
    while ((pid = process_next((uint32_t)pid, entry)) > 0)
        if (strcmp(entry->info.name, name) == 0)
            return true;
    return false;
}

bool placements_save(struct placements *saved, const char *program)
{
    saved->program = program;
    for (unsigned i = 0; i < WEB_PROCESS_COUNT; i++) {
        struct process_entry entry;
        if (!find(web_process_names[i], &entry)) {
            fprintf(stderr, "%s: %s is not running\n", program, web_process_names[i]);
            return false;
        }
        saved->pids[i] = entry.info.pid;
        saved->original[i] = entry.info.placement;
        saved->original_space[i] = entry.info.space;
    }
    return true;
}

long placements_move(const struct placements *saved, enum web_process process, enum placement to,
                     struct migration_cost *cost)
{
    struct refusal why;
    long moved = process_migrate_pid(saved->pids[process], to, cost, &why);
    if (moved < 0)
        fprintf(stderr, "%s: cannot place %s '%s': %s\n", saved->program,
                web_process_names[process], placement_name(to), why.text);
    return moved;
}

static bool restore_those_placed(const struct placements *saved, enum placement placement)
{
    bool restored = true;
    for (unsigned i = 0; i < WEB_PROCESS_COUNT; i++) {
        if (saved->original[i] != placement)
            continue;
        /* Its old space may have filled up meanwhile, and then any will do. */
        if (placement != PLACEMENT_SHARED ||
            process_migrate_pid(saved->pids[i], PLACEMENT_IN_SPACE(saved->original_space[i]), NULL,
                                NULL) < 0)
            restored &= placements_move(saved, i, placement, NULL) >= 0;
    }
    return restored;
}

bool placements_restore(const struct placements *saved)
{
    /* Those that leave the kernel go first, since the others may need their keys. */
    bool left = restore_those_placed(saved, PLACEMENT_USER);
    left &= restore_those_placed(saved, PLACEMENT_SHARED);
    return restore_those_placed(saved, PLACEMENT_KERNEL) && left;
}
