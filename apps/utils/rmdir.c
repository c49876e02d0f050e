#include <unistd.h>

#include "options.h"
#include "utility.h"

const char utility_usage[] = "rmdir DIRECTORY...";

static int remove_directory(const char *path)
{
    return rmdir(path) < 0 ? fail_on(path) : 0;
}

int main(int argc, char **argv)
{
    argc = read_options(argc, argv, "");
    return for_each_operand(argc, argv, remove_directory);
}
