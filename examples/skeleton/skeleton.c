/* The server. Its handlers run on its clients' threads, several at once. */
#include <stdio.h>

#include <chcore/service.h>

#include "skeleton.h"

static int64_t total;

IPC_SERVER(skeleton, SKELETON_CALLS)

long skeleton_serve_add(struct ipc_request *call __unused, const struct skeleton_number *request,
                        struct skeleton_number *reply)
{
    reply->value = __atomic_add_fetch(&total, request->value, __ATOMIC_RELAXED);
    return 0;
}

int main(void)
{
    const char *clients = NULL; /* anybody; or the names of the servers that may connect */
    long error = service_register("skeleton", skeleton_dispatch, 0, clients);

    if (error < 0) {
        fprintf(stderr, "skeleton: cannot register: %s\n", service_strerror(error));
        return 1;
    }
    return (int)usys_thread_exit(); /* the process stays, to answer calls */
}
