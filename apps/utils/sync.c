#include <string.h>

#include <chcore/fs.h>

#include "utility.h"

const char utility_usage[] = "sync";

int main(int argc, char **argv)
{
    offer_help(argc, argv);
    if (argc > 1)
        usage();

    int error = fs_sync_all();
    return error < 0 ? fail("%s", strerror(-error)) : 0;
}
