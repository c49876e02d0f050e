#include "filter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "utility.h"

#define BUFFER_BYTES 0x8000
#define STATUS_INTERRUPTED 130

static int filter_one(const char *name, filter *function, void *context)
{
    bool standard = !name || strcmp(name, "-") == 0;
    FILE *input = standard ? stdin : fopen(name, "r");

    if (!input)
        return fail_on(name);
    if (!standard)
        setvbuf(input, NULL, _IOFBF, BUFFER_BYTES);
    errno = 0;

    const char *problem = function(input, name, context);
    if (ferror(input))
        problem = strerror(errno);
    if (problem && errno == EINTR)
        exit(STATUS_INTERRUPTED);
    if (!standard)
        fclose(input);
    return problem ? fail("%s: %s", standard ? "standard input" : name, problem) : 0;
}

int filter_inputs(int argc, char **argv, filter *function, void *context)
{
    int status = argc < 2 ? filter_one(NULL, function, context) : 0;

    for (int i = 1; i < argc; i++)
        status |= filter_one(argv[i], function, context);
    return status;
}
