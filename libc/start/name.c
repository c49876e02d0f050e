/* The program's own name. Only a program that uses it links this file. */
#include <errno.h>
#include <string.h>

char *program_invocation_name = "";
char *program_invocation_short_name = "";

static void find_name(int argc, char **argv, char **envp __unused)
{
    if (argc < 1)
        return;

    char *slash = strrchr(argv[0], '/');
    program_invocation_name = argv[0];
    program_invocation_short_name = slash ? slash + 1 : argv[0];
}

/* The program's constructors may use it already. */
__attribute__((used, section(".preinit_array"))) static __typeof__(find_name) *first = find_name;
