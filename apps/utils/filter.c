#include "filter.h"

#include <errno.h>
#include <string.h>

#include "utility.h"

#define BUFFER_BYTES 0x8000

static int filter_one(const char *name, filter *function, void *context)
{
    bool standard = !name || strcmp(name, "-") == 0;
    FILE *input = standard ? stdin : fopen(name, "r");

    if (!input)
        return fail("%s: %s", name, strerror(errno));
    if (!standard)
        setvbuf(input, NULL, _IOFBF, BUFFER_BYTES);
    function(input, name, context);

    int status =
        ferror(input) ? fail("%s: %s", name ? name : "standard input", strerror(errno)) : 0;
    if (!standard)
        fclose(input);
    return status;
}

int filter_inputs(int count, char **names, filter *function, void *context)
{
    int status = count ? 0 : filter_one(NULL, function, context);

    for (int i = 0; i < count; i++)
        status |= filter_one(names[i], function, context);
    return status;
}
