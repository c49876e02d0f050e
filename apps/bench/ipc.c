/* bench ipc: a round trip from the libc call to an empty handler, in each pair of placements. */
#include "arrangement.h"
#include "bench.h"
#include "delegate.h"
#include "helper.h"
#include "sampler.h"

struct call_case {
    const char *name;
    enum placement client;
    enum placement server;
    enum helper_role role;
};

/* No other process is likely to be in these. */
#define ONE_SPACE ((enum placement)PLACEMENT_IN_SPACE(MAX_SPACES - 1))
#define ANOTHER_SPACE ((enum placement)PLACEMENT_IN_SPACE(MAX_SPACES - 2))

static const struct call_case call_cases[] = {
    {"kernel-kernel", PLACEMENT_KERNEL, PLACEMENT_KERNEL, HELPER_EMPTY},
    {"kernel-kernel-lean", PLACEMENT_KERNEL, PLACEMENT_KERNEL, HELPER_LEAN},
    {"kernel-kernel-everything", PLACEMENT_KERNEL, PLACEMENT_KERNEL, HELPER_EVERYTHING},
    {"shared-shared", ONE_SPACE, ONE_SPACE, HELPER_EMPTY},
    {"shared-shared-far", ANOTHER_SPACE, ONE_SPACE, HELPER_EMPTY},
    {"user-shared", PLACEMENT_USER, ONE_SPACE, HELPER_EMPTY},
    {"user-kernel", PLACEMENT_USER, PLACEMENT_KERNEL, HELPER_EMPTY},
    {"kernel-user", PLACEMENT_KERNEL, PLACEMENT_USER, HELPER_EMPTY},
    {"user-user", PLACEMENT_USER, PLACEMENT_USER, HELPER_EMPTY},
};

static const struct call_case direct_cases[] = {
    {"direct-direct", PLACEMENT_KERNEL, PLACEMENT_KERNEL, HELPER_EMPTY},
    {"user-direct", PLACEMENT_USER, PLACEMENT_KERNEL, HELPER_EMPTY},
};

static long empty_function(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3)
{
    (void)w0, (void)w1, (void)w2, (void)w3;
    return 0;
}

static uint64_t time_function_calls(const void *context, unsigned operations)
{
    /* Volatile, so that the compiler must really make each call. */
    long (*volatile function)(uint64_t, uint64_t, uint64_t, uint64_t) = empty_function;
    (void)context;
    return TIME_REPEATED(operations, function(0, 0, 0, 0));
}

static uint64_t time_system_calls(const void *context, unsigned operations)
{
    (void)context;
    return TIME_REPEATED(operations, usys_nop());
}

static bool measure_from_client(const struct call_case *call, const struct helper *server)
{
    if (call->role == HELPER_EVERYTHING)
        return place(server->pid, call->server, NULL) &&
               delegate_case(EVERYTHING_PROGRAM, call->client, call->name, server->name);
    return place_self(call->client) && place(server->pid, call->server, NULL) &&
           measure_short(call->name, helper_time_calls, server);
}

static bool measure_call(const struct call_case *call)
{
    struct helper server;

    if (!is_wanted(call->name))
        return true;
    begin_case(call->name);
    bool measured = helper_start(&server, call->role, NULL) && measure_from_client(call, &server);
    helper_stop(&server);
    return measured;
}

static bool measure_system_call(const char *name, enum placement placement)
{
    begin_case(name);
    return !is_wanted(name) ||
           (place_self(placement) && measure_short(name, time_system_calls, NULL));
}

bool bench_ipc(void)
{
    if (calls_are_direct())
        return measure_call(&direct_cases[0]) && measure_call(&direct_cases[1]) &&
               measure_system_call("syscall-direct", PLACEMENT_KERNEL);

    bool all = measure_short("call", time_function_calls, NULL);
    for (size_t i = 0; i < COUNT_OF(call_cases); i++)
        all &= measure_call(&call_cases[i]);
    all &= measure_system_call("syscall-kernel", PLACEMENT_KERNEL);
    all &= measure_system_call("syscall-shared", PLACEMENT_SHARED);
    all &= measure_system_call("syscall-user", PLACEMENT_USER);
    return all;
}
