#include <arch/power.h>
#include <mm/buddy.h>
#include <mm/frame.h>

/*
 * Programs can leave all free memory in single pages. A few blocks for new processes are therefore
 * held out of their reach, and the next blocks that are freed replace those that get used. The
 * slack covers a page table that outlives, by moments, the promise that paid for it.
 */
#define SPARE_BLOCKS 8
#define SLACK_PAGES 16

static struct buddy buddy;
static size_t total;
static uint32_t spares[SPARE_BLOCKS];
static size_t spare_count;

static uint32_t number_of(const void *frame)
{
    return (uint32_t)(physical_of(frame) / PAGE_BYTES);
}

size_t frames_array_bytes(uint64_t memory_end)
{
    return ALIGN_UP(memory_end / PAGE_BYTES * sizeof(struct frame), PAGE_BYTES);
}

void frames_init(void *array, uint64_t memory_end)
{
    buddy.frames = memset(array, 0, frames_array_bytes(memory_end));
    buddy.frame_count = (uint32_t)(memory_end / PAGE_BYTES);
}

void frames_add(uint64_t start, uint64_t end)
{
    uint32_t before = buddy.free_count;

    buddy_add(&buddy, (uint32_t)(ALIGN_UP(start, PAGE_BYTES) / PAGE_BYTES),
              (uint32_t)(end / PAGE_BYTES));
    total += buddy.free_count - before;
    while (spare_count < SPARE_BLOCKS && (spares[spare_count] = buddy_alloc(&buddy, PROCESS_ORDER)))
        spare_count++;
    capacities[RESOURCE_FRAMES] = total - (SPARE_BLOCKS << PROCESS_ORDER) - SLACK_PAGES;
}

void frame_recharge(void *frame, struct account *payer)
{
    struct frame *state = &buddy.frames[number_of(frame)];
    struct account *former = state->payer;

    state->payer = payer;
    if (payer)
        account_add(object_get(payer), RESOURCE_FRAMES, 1l << state->order);
    if (former) {
        account_add(former, RESOURCE_FRAMES, -(1l << state->order));
        object_put(former);
    }
}

void *frame_take(struct account *payer, unsigned order)
{
    uint32_t number = buddy_alloc(&buddy, order);

    if (number == BUDDY_NONE && order == PROCESS_ORDER && payer->rank > RANK_JOB && spare_count)
        number = spares[--spare_count];
    if (number == BUDDY_NONE)
        return NULL;
    buddy.frames[number] = (struct frame){.references = 1, .order = (uint8_t)order};
    void *frame = virtual_of((uint64_t)number * PAGE_BYTES);
    frame_recharge(frame, payer);
    return memset(frame, 0, (size_t)PAGE_BYTES << order);
}

void *frame_alloc(struct account *payer, unsigned order)
{
    return account_allows(payer, RESOURCE_FRAMES, 1ul << order) ? frame_take(payer, order) : NULL;
}

struct account *frame_payer(const void *frame)
{
    return buddy.frames[number_of(frame)].payer;
}

bool frame_is_shared(const void *frame)
{
    return buddy.frames[number_of(frame)].references > 1;
}

void frame_get(void *frame)
{
    buddy.frames[number_of(frame)].references++;
}

void frame_put(void *frame)
{
    if (!frame)
        return;
    struct frame *state = &buddy.frames[number_of(frame)];
    assert(!state->is_free && state->references);
    if (--state->references)
        return;
    frame_recharge(frame, NULL);
    if (state->order == PROCESS_ORDER && spare_count < SPARE_BLOCKS)
        spares[spare_count++] = number_of(frame);
    else
        buddy_free(&buddy, number_of(frame), state->order);
}

void frame_split(void *frame)
{
    for (uint32_t i = 0; i < PAGES_PER_LARGE; i++)
        buddy.frames[number_of(frame) + i] = (struct frame){.references = 1};
}

void frames_describe(struct system_info *info)
{
    const size_t *jobs = rank_accounts[RANK_JOB].used;

    info->job_bytes =
        (jobs[RESOURCE_FRAMES] + jobs[RESOURCE_PROMISED] + jobs[RESOURCE_SERVED]) * PAGE_BYTES;
    info->total_bytes = total * PAGE_BYTES;
    info->free_bytes = (buddy.free_count + (spare_count << PROCESS_ORDER)) * PAGE_BYTES;
}
