/* The arguments of cp, mv and ln: SOURCE TARGET, or SOURCE... DIRECTORY. */
#pragma once

/* Calls `act` for each source, from argv[optind] on, and gives 1 if any call did. */
int for_each_destination(int argc, char **argv, int (*act)(const char *from, const char *to));
