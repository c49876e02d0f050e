#include <stdio.h>
#include <string.h>

#include "listing.h"
#include "utility.h"

#define COLUMNS 78

const char utility_usage[] = "help";

static const char summary[] =
    "  demo                          HTTP, migration, the IPC table, containment\n"
    "  ps [--json]                   the processes, and where each is placed\n"
    "  gates [--json]                the connections, and how each is carried now\n"
    "  migrate NAME|PID PLACEMENT    move a live process: to kernel, shared or user\n"
    "  top, placement auto|manual    live call rates; placement by those rates\n"
    "  lift [--shared] PROGRAM ...   run a program placed `kernel`, or `shared`\n"
    "  httpload, bench NAME          load httpd; measure\n"
    "  kill NAME|PID, free [--json]  end a process; free memory and keys\n"
    "  monitor [--json]              the monitor's back end, and VM exits by reason\n"
    "  selftest [CASE...]            have domains misbehave, and see each contained\n"
    "  poweroff [STATUS]             stop the machine\n"
    "\n"
    "The shell has quotes, ; | && || & < > >> 2> 2>&1, $? $! $NAME, NAME=value,\n"
    "cd, pwd, wait, export, unset and exit; arrow keys edit, and Ctrl-C ends a job.\n"
    "\n"
    "Programs in /bin:";

int main(int argc, char **argv)
{
    struct listing programs;
    size_t column = COLUMNS;

    offer_help(argc, argv);
    int error = listing_read("/bin", &programs);
    if (error)
        return fail("/bin: %s", strerror(error));

    fputs(summary, stdout);
    for (size_t i = 0; i < programs.count; i++) {
        size_t width = strlen(programs.names[i]) + 2;
        if (column + width > COLUMNS) {
            putchar('\n');
            column = 0;
        }
        printf("  %s", programs.names[i]);
        column += width;
    }
    putchar('\n');
    listing_free(&programs);
    return finish(0);
}
