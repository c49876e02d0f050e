/* libc, as a program sees it. tests/system/test_libc.py adds the files under /fixture. */
#include "support.h"

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], SERVER_OPTION) == 0)
        serve_handlers();
    return run_tests(argc, argv);
}
