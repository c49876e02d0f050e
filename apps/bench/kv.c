/*
 * bench kv: the SkyBridge paper's pipeline. A client calls an encryption server, which calls a
 * key-value store. Half the operations insert, and half query and check what comes back.
 */
#include "kv.h"

#include <stdio.h>
#include <string.h>

#include "arrangement.h"
#include "bench.h"
#include "helper.h"
#include "sampler.h"

#define KEYS 16

static const size_t sizes[] = {16, 64, 256, 1024, KV_MAX_BYTES};
static struct helper store;
static struct helper cipher;

_Static_assert(COUNT_OF(sizes) * KEYS <= KV_ROOM / 2, "the store's table must stay sparse");

/* Keys and values are windows on this. */
static unsigned char text[KV_MAX_BYTES + 4 * KEYS];

static long call_with(enum kv_operation operation, unsigned key, const void *value, size_t bytes)
{
    unsigned char *message = ipc_endpoint_msg(cipher.connection.endpoint)->data;

    memcpy(message, text + key, bytes);
    if (operation == KV_INSERT)
        memcpy(message + bytes, value, bytes);
    long error = ipc_call_words(&cipher.connection, operation, bytes, 0, 0);
    if (!error && operation == KV_QUERY && memcmp(message + bytes, value, bytes) != 0)
        return -EIO;
    return error;
}

static uint64_t time_operations(const void *context, unsigned operations)
{
    static unsigned batch;
    const unsigned char *values = text + KEYS + batch++ % (2 * KEYS);
    size_t bytes = *(const size_t *)context;
    long error = 0;

    /* Queries come after all inserts, so the buffer never holds the answer already. */
    uint64_t start = fenced_ticks();
    for (unsigned i = 0; !error && i < operations; i++)
        error = call_with(i < operations / 2 ? KV_INSERT : KV_QUERY, i % KEYS, values + i % KEYS,
                          bytes);
    uint64_t ticks = fenced_ticks() - start;
    return !error || complain("an operation failed: %s", strerror((int)-error)) ? ticks
                                                                                : BATCH_FAILED;
}

static bool measure_case(const size_t *bytes, const struct arrangement *where)
{
    static char name[32];
    const struct workload workload = {
        .name = name,
        .operations = machine_clock() == CLOCK_CYCLES ? 512 : 2 * KEYS,
        .samples = 15,
        .run = time_operations,
        .context = bytes,
    };

    snprintf(name, sizeof(name), "%zu-%s", *bytes, where->name);
    begin_case(name);
    return !is_wanted(name) ||
           (place(store.pid, where->servers, NULL) && place(cipher.pid, where->servers, NULL) &&
            place_self(where->applications) && measure(&workload));
}

bool bench_kv(void)
{
    for (size_t i = 0; i < sizeof(text); i++)
        text[i] = (unsigned char)(i * 167 + (i >> 8));

    bool started =
        helper_start(&store, HELPER_STORE, NULL) && helper_start(&cipher, HELPER_CIPHER, &store);
    bool all = started;
    for (size_t i = 0; started && i < COUNT_OF(sizes); i++)
        for (const struct arrangement *p = possible_arrangements(); p->name; p++)
            all &= measure_case(&sizes[i], p);
    helper_stop(&cipher);
    helper_stop(&store);
    return all;
}
