/* The boot options: KEY=VALUE words on the kernel's command line. */
#pragma once

#include <lib/base.h>

extern char boot_options[BOOT_OPTIONS_BYTES];

/* Whether `setting`, such as "log=com2", is the last word that sets its key. */
bool boot_option_is(const char *setting);
