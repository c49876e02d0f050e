/* Adds a number to the server's total, and prints the total. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <chcore/service.h>

#include "skeleton.h"

int main(int argc, char **argv)
{
    char *end = NULL;
    struct skeleton_number number = {argc == 2 ? strtol(argv[1], &end, 10) : 0};
    struct skeleton_number total;
    ipc_struct_t server;

    if (!end || end == argv[1] || *end) {
        fprintf(stderr, "usage: skeleton-client NUMBER\n");
        return 2;
    }
    long result = service_connect(&server, "skeleton", 0);
    if (result < 0) {
        fprintf(stderr, "skeleton-client: cannot connect: %s\n", service_strerror(result));
        return 1;
    }
    result = skeleton_call_add(&server, &number, &total, NULL);
    if (result < 0) {
        fprintf(stderr, "skeleton-client: %s\n", strerror((int)-result));
        return 1;
    }
    printf("%ld\n", total.value);
    return 0;
}
