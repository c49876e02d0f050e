#include <arch/power.h>
#include <mm/buddy.h>
#include <mm/frame.h>

struct account kernel_account;

static struct buddy buddy;
static size_t total;
static size_t promised;

static size_t reserve(void)
{
    return total / 16;
}

static size_t process_limit(void)
{
    return total - total / 8;
}

static size_t unpromised(void)
{
    return buddy.free_count - promised;
}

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
}

static void *take(unsigned order)
{
    uint32_t number = buddy_alloc(&buddy, order);

    if (number == BUDDY_NONE)
        return NULL;
    buddy.frames[number] = (struct frame){.references = 1, .order = (uint8_t)order};
    return memset(virtual_of((uint64_t)number * PAGE_BYTES), 0, (size_t)PAGE_BYTES << order);
}

void *frame_alloc(unsigned order)
{
    return unpromised() >= 1ul << order ? take(order) : NULL;
}

/* Only small processes get the reserve's last half, so the one that ate the rest dies first. */
void *frame_alloc_for(struct account *account)
{
    bool is_large = account->resident > total / 8;

    if (is_large && unpromised() <= reserve() / 2)
        return NULL;
    void *frame = frame_alloc(0);
    if (frame)
        account->resident++;
    return frame;
}

void *frame_alloc_promised(struct account *account, unsigned order)
{
    void *frame = take(order);

    if (frame) {
        account_unpromise(account, 1ul << order);
        account->resident += 1ul << order;
    }
    return frame;
}

void frame_get(void *frame)
{
    buddy.frames[number_of(frame)].references++;
}

void frame_put(void *frame)
{
    struct frame *state = &buddy.frames[number_of(frame)];

    assert(!state->is_free && state->references);
    if (--state->references == 0)
        buddy_free(&buddy, number_of(frame), state->order);
}

void frame_split(void *frame)
{
    for (uint32_t i = 0; i < PAGES_PER_LARGE; i++)
        buddy.frames[number_of(frame) + i] = (struct frame){.references = 1};
}

static size_t available(void)
{
    return unpromised() > reserve() ? unpromised() - reserve() : 0;
}

bool account_promise(struct account *account, size_t pages)
{
    if (pages > available() || account->resident + account->promised + pages > process_limit())
        return false;
    account->promised += pages;
    promised += pages;
    return true;
}

void account_unpromise(struct account *account, size_t pages)
{
    assert(account->promised >= pages);
    account->promised -= pages;
    promised -= pages;
}

void frames_describe(struct system_info *info)
{
    info->total_bytes = total * PAGE_BYTES;
    info->free_bytes = (uint64_t)buddy.free_count * PAGE_BYTES;
    info->available_bytes = available() * PAGE_BYTES;
}
