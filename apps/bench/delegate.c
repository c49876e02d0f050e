#include "delegate.h"

#include <string.h>

#include <chcore/process.h>

#include "bench.h"
#include "helper.h"
#include "report.h"

bool delegate_case(const char *program, enum placement placement, const char *name,
                   const char *word)
{
    const char *argv[] = {
        program, report_format.bench, name, report_format.is_json ? "json" : "table", word, NULL,
    };
    const struct spawn_options options = {
        .program = program,
        .argv = (char *const *)argv,
        .placement = placement,
    };
    struct refusal why;
    struct process_end end;

    /* This process gives its key back, in case that is the last. */
    if (!place_self(PLACEMENT_USER))
        return false;
    long pid = process_spawn(&options, &why);
    if (pid < 0)
        return complain("cannot run %s: %s", program, why.text);
    if (process_wait((uint32_t)pid, DEADLINE_NEVER, &end) < 0)
        return complain("cannot wait for %s", program);
    return end.signal ? complain("%s ended with status %d", program, (int)end.status) : !end.status;
}

int run_delegated(int argc, char **argv, bool (*measure_case)(const char *name, const char *word))
{
    if (argc != 5) {
        complain("%s is for bench's own use", argv[0]);
        return 2;
    }
    report_format = (struct report_format){argv[1], strcmp(argv[3], "json") == 0};
    begin_case(argv[2]);
    return measure_case(argv[2], argv[4]) ? 0 : 1;
}
