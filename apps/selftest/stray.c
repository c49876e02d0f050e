/* Cases about memory domains within one process. */
#include <stdio.h>
#include <string.h>

#include "trial.h"

static bool run_stray(struct trial *trial, bool is_control, struct process_end *end)
{
    char deed[24];
    char *argv[] = {"stray", deed, is_control ? "control" : NULL, NULL};
    const struct spawn_options options = {
        .program = ROGUE_FOLDER "stray",
        .argv = argv,
        .name = "culprit",
        .placement = PLACEMENT_USER,
    };

    snprintf(deed, sizeof(deed), "%u", (unsigned)trial->plan->what);
    long pid = process_spawn(&options, NULL);
    return prepared(trial, pid) &&
           prepared(trial, process_wait((uint32_t)pid, DEADLINE_NEVER, end));
}

/* The control makes the same access with the right to, so nothing else can be what stops it. */
void try_stray_pointer(struct trial *trial)
{
    struct process_end control, end;

    if (!run_stray(trial, true, &control) || !run_stray(trial, false, &end))
        return;
    if (control.status)
        conclude(trial, VERDICT_FAILED, "its control ended with %d %s", control.status,
                 control.crash);
    else if (!end.status)
        conclude(trial, VERDICT_GOT_THROUGH, "nothing stopped it");
    else if (strstr(end.crash, trial->plan->reason))
        conclude(trial, VERDICT_CONTAINED, "killed: %s", end.crash);
    else
        conclude(trial, VERDICT_FAILED, "it ended with %d %s", end.status, end.crash);
}
