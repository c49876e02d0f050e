#include "arrangement.h"

#include <string.h>

#include <chcore/process.h>

bool calls_are_direct(void)
{
    static const char key[] = "domains=";
    static const char value[] = "direct";
    const char *options = process_page()->boot_options;
    bool direct = false;

    /* As in the kernel, the last word that sets the key counts. */
    for (const char *word = options; (word = strstr(word, key)); word++) {
        const char *given = word + strlen(key);
        if (word == options || word[-1] == ' ')
            direct = strcspn(given, " ") == strlen(value) && !strncmp(given, value, strlen(value));
    }
    return direct;
}

const struct arrangement *possible_arrangements(void)
{
    static const struct arrangement isolated[] = {
        {"user", PLACEMENT_USER, PLACEMENT_USER},
        {"kernel", PLACEMENT_KERNEL, PLACEMENT_USER},
        {"shared", PLACEMENT_SHARED, PLACEMENT_USER},
        {"lifted", PLACEMENT_KERNEL, PLACEMENT_KERNEL},
        {0},
    };
    static const struct arrangement direct[] = {{"direct", PLACEMENT_KERNEL, PLACEMENT_USER}, {0}};

    return calls_are_direct() ? direct : isolated;
}

const char *placement_in_case_name(enum placement placement)
{
    return placement == PLACEMENT_KERNEL && calls_are_direct() ? "direct"
                                                               : placement_name(placement);
}
