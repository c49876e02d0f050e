/* The arguments of cp, mv and ln: SOURCE TARGET, or SOURCE... DIRECTORY. */
#pragma once

/* Calls `act` for each source that read_options has left, and gives 1 if any call did. */
int for_each_destination(int argc, char **argv, int (*act)(const char *from, const char *to));
