/* The counters of eventfd. */
#include <stdlib.h>
#include <string.h>

#include "table.h"

#define COUNTER_MAX (UINT64_MAX - 1)

struct counter {
    struct end end;
    uint64_t value;
    bool is_semaphore;
};

static long take(struct end *end, struct ipc_request *call)
{
    struct counter *counter = (struct counter *)end;
    uint64_t amount = counter->is_semaphore ? 1 : counter->value;

    if (call->out_capacity < sizeof(amount))
        return -EINVAL;
    if (!counter->value)
        return -EAGAIN;
    counter->value -= amount;
    memcpy(call->payload, &amount, sizeof(amount));
    call->out_length = sizeof(amount);
    end_changed(end, POLLOUT);
    return sizeof(amount);
}

/* Each write is news, since event loops wake each other so without ever reading. */
static long put(struct end *end, const struct ipc_request *call)
{
    struct counter *counter = (struct counter *)end;
    uint64_t amount = *(const volatile uint64_t *)call->payload;

    if (call->in_length < sizeof(amount) || amount > COUNTER_MAX)
        return -EINVAL;
    if (amount > COUNTER_MAX - counter->value)
        return -EAGAIN;
    counter->value += amount;
    end_changed(end, POLLIN);
    return sizeof(amount);
}

static unsigned readiness(const struct end *end)
{
    uint64_t value = ((const struct counter *)end)->value;

    return (value ? POLLIN : 0) | (value < COUNTER_MAX ? POLLOUT : 0);
}

static void destroy(struct end *end)
{
    free(end);
}

static const struct end_kind counter_kind = {
    .bytes = sizeof(struct counter),
    .readiness = readiness,
    .read = take,
    .write = put,
    .destroy = destroy,
};

long pipe_serve_counter(struct ipc_request *call, const struct pipe_counter *request,
                        struct pipe_ticket *reply)
{
    table_enter();
    struct counter *counter = end_create(&counter_kind, sizeof(*counter));
    if (!counter)
        return table_leave(-ENFILE);
    counter->value = request->value;
    counter->is_semaphore = request->is_semaphore;
    return table_leave(handle_add(call->badge, &counter->end, reply));
}
