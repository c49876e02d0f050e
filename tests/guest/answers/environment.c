/* Changing the environment, also when the program has its hands on `environ`. */
#include <stdlib.h>
#include <unistd.h>

#include "answers.h"

static void answer_environment(const char *after, int result)
{
    answer("%s gives %s", after, result ? error_name(errno) : "0");
    for (char **at = environ; at && *at; at++)
        answer("    %s", *at);
}

#define ASK(call) answer_environment(#call, call)

ANSWERS(environment)
{
    char *own[] = {"A=constant", "AB=2", "bare", "A=again", NULL};
    char changing[] = "C=old";

    environ = NULL;
    ASK(unsetenv("A"));
    ASK(setenv("A", "1", true));
    environ = own;
    ASK(setenv("A", "short", true));
    ASK(setenv("B", "=first", false));
    ASK(setenv("B", "second", false));

    const char *before = getenv("B");
    ASK(setenv("B", "", true));
    ASK(setenv("B", before, true));
    ASK(putenv(changing));
    changing[2] = 'O';
    ASK(unsetenv("A"));
    ASK(putenv("AB"));
    ASK(setenv("", "x", true));
    ASK(setenv("A=B", "x", true));
    ASK(unsetenv(""));
    ASK(clearenv());
    ASK(setenv("D", "4", true));
    ASK(clearenv());
}
