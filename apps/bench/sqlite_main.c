/* One case of `bench sqlite`. The word is the operation. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"
#include "delegate.h"
#include "sqlite_case.h"
#include "start.h"

static bool measure_case(const char *name, const char *word)
{
    char path[48];

    snprintf(path, sizeof(path), "/tmp/bench-%d.db", getpid());
    for (int operation = 0; operation < RECORD_OPERATIONS; operation++)
        if (strcmp(word, record_operation_names[operation]) == 0)
            return measure_records(name, operation, path);
    return complain("there is no operation '%s'", word);
}

int main(int argc, char **argv)
{
    if (argc == 1) { /* for `bench start` */
        __asm__ volatile("mov %0, %%eax" : : "i"(START_MARK) : "eax");
        return 0;
    }
    return run_delegated(argc, argv, measure_case);
}
