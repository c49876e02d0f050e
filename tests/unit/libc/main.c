/* The parts of libc that need no kernel, under sanitizers. */
#include <cases.h>

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
