/* The frame allocator against a map of which frames are out. */
#include <stdlib.h>

#include <cases.h>
#include <kernel/mm/buddy.h>

#define FRAMES 5000
#define HOLE_START 1100
#define HOLE_END 1203

static struct frame frames[FRAMES];
static bool is_out[FRAMES];

static struct buddy with_a_hole(void)
{
    struct buddy buddy = {.frames = memset(frames, 0, sizeof(frames)), .frame_count = FRAMES};

    for (uint32_t i = 0; i < FRAMES; i++)
        is_out[i] = i == 0 || (i >= HOLE_START && i < HOLE_END);
    buddy_add(&buddy, 1, HOLE_START);
    buddy_add(&buddy, HOLE_END, FRAMES);
    return buddy;
}

static void mark(uint32_t first, unsigned order, bool out)
{
    CHECK_EQ(first % (1u << order), 0);
    for (uint32_t i = first; i < first + (1u << order); i++) {
        CHECK(is_out[i] != out);
        is_out[i] = out;
    }
}

static bool has_room(unsigned order)
{
    for (uint32_t first = 0; first + (1u << order) <= FRAMES; first += 1u << order)
        if (!memchr(&is_out[first], true, 1u << order))
            return true;
    return false;
}

TEST(a_block_is_refused_only_if_there_is_none_and_never_given_twice)
{
    static struct {
        uint32_t first;
        unsigned order;
    } held[FRAMES];
    struct buddy buddy = with_a_hole();
    uint32_t free_count = buddy.free_count;
    unsigned seed = 20;
    size_t count = 0;

    CHECK_EQ(free_count, FRAMES - 1 - (HOLE_END - HOLE_START));
    for (int step = 0; step < 30000; step++) {
        if (count && rand_r(&seed) % 100 < 45) {
            size_t i = (size_t)rand_r(&seed) % count;
            mark(held[i].first, held[i].order, false);
            buddy_free(&buddy, held[i].first, held[i].order);
            free_count += 1u << held[i].order;
            held[i] = held[--count];
        } else {
            unsigned order = (unsigned)rand_r(&seed) % (BUDDY_MAX_ORDER + 1);
            uint32_t first = buddy_alloc(&buddy, order);
            CHECK_EQ(first != BUDDY_NONE, has_room(order));
            if (first == BUDDY_NONE)
                continue;
            mark(first, order, true);
            free_count -= 1u << order;
            held[count].first = first;
            held[count++].order = order;
        }
        CHECK_EQ(buddy.free_count, free_count);
    }
}

TEST(a_block_freed_in_pieces_is_whole_again)
{
    struct buddy buddy = with_a_hole();
    uint32_t last = BUDDY_NONE;

    for (uint32_t first; (first = buddy_alloc(&buddy, BUDDY_MAX_ORDER)) != BUDDY_NONE;)
        last = first;
    for (uint32_t i = 0; i < 1u << BUDDY_MAX_ORDER; i++)
        buddy_free(&buddy, last + i * 5 % (1u << BUDDY_MAX_ORDER), 0);
    CHECK_EQ(buddy_alloc(&buddy, BUDDY_MAX_ORDER), last);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
