#include <stdlib.h>
#include <string.h>

#include <chcore/process.h>

#include "utility.h"

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127

const char utility_usage[] = "lift [--shared] PROGRAM [ARG...]";

int main(int argc, char **argv)
{
    struct process_end end;
    struct refusal why;

    offer_help(argc, argv);
    bool is_shared = argc > 1 && strcmp(argv[1], "--shared") == 0;
    argc -= is_shared;
    argv += is_shared;
    if (argc < 2 || argv[1][0] == '-')
        usage();

    struct spawn_options options = {.program = argv[1],
                                    .search = getenv("PATH"),
                                    .argv = argv + 1,
                                    .placement = is_shared ? PLACEMENT_SHARED : PLACEMENT_KERNEL};
    long pid = process_spawn(&options, &why);
    if (pid < 0) {
        fail("%s: %s", argv[1], why.text);
        return pid == -ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    }
    long result = process_wait((uint32_t)pid, DEADLINE_NEVER, &end);
    if (result < 0)
        return fail("%s: %s", argv[1], strerror((int)-result));
    if (end.crash[0])
        fail("%s crashed: %s", argv[1], end.crash);
    return end.status;
}
