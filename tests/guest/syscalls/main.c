/* The kernel's own calls, below libc. Run in both placements. */
#include <cases.h>

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
