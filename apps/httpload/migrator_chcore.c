#include "migrator.h"

#include "placements.h"

static struct placements saved;
static enum placement current[WEB_PROCESS_COUNT];
static unsigned turn;

bool migrator_start(void)
{
    if (!placements_save(&saved, "httpload"))
        return false;
    for (unsigned i = 0; i < WEB_PROCESS_COUNT; i++)
        current[i] = saved.original[i];
    return true;
}

bool migrator_move_next(void)
{
    enum web_process process = turn++ % WEB_PROCESS_COUNT;
    long moved;

    /* Somebody else may have moved it there meanwhile, and then it goes the other way. */
    do {
        enum placement to = other_placement(current[process]);
        moved = placements_move(&saved, process, to, NULL);
        if (moved >= 0)
            current[process] = to;
    } while (moved == 0);
    return moved > 0;
}

bool migrator_restore(void)
{
    return placements_restore(&saved);
}
