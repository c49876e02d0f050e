#include "sqlite_case.h"

#include "bench.h"
#include "sampler.h"

struct batch {
    struct records *records;
    enum record_operation operation;
};

static uint64_t time_batch(const void *context, unsigned operations)
{
    const struct batch *batch = context;

    uint64_t start = fenced_ticks();
    bool done = records_run(batch->records, batch->operation, operations);
    uint64_t ticks = fenced_ticks() - start;
    if (!done)
        complain("%s", records_error());
    return done ? ticks : BATCH_FAILED;
}

bool measure_records(const char *name, enum record_operation operation, const char *path)
{
    struct batch batch = {records_create(path), operation};

    if (!batch.records)
        return complain("%s", records_error());
    /* A page holds about 36 records, so a batch of 36 inserts pays for one new page. */
    bool measured = measure(&(struct workload){
        .name = name,
        .operations = machine_clock() == CLOCK_EMULATED_TICKS ? 4 : 36,
        .samples = 9,
        .run = time_batch,
        .context = &batch,
    });
    records_destroy(batch.records);
    return measured;
}
