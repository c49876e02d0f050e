#include <stdlib.h>

#include <cases.h>

#include "libc/memory/heap.h"
#include "random.h"

#define MIB ((size_t)1 << 20)
#define SLOTS 600

static struct heap heap;
static size_t mapped_bytes, arenas, maps, map_limit = SIZE_MAX;

/* Arenas come from the sanitizer's allocator, which notices any access beyond one. */
void *heap_map(size_t size)
{
    if (size > map_limit - mapped_bytes)
        return NULL;
    mapped_bytes += size;
    arenas++;
    maps++;
    return memset(aligned_alloc(4096, size), 0, size);
}

void heap_unmap(void *arena, size_t size)
{
    mapped_bytes -= size;
    arenas--;
    free(arena);
}

static struct slot {
    unsigned char *memory;
    size_t size;
    unsigned char mark;
} slots[SLOTS];

static bool holds(const unsigned char *memory, size_t size, unsigned char mark)
{
    return !size || (memory[0] == mark && memcmp(memory, memory + 1, size - 1) == 0);
}

static size_t random_size(void)
{
    return random_below((size_t)1 << random_below(random_below(40) ? 14 : 21));
}

static void allocate_into(struct slot *slot)
{
    size_t alignment = random_below(4) ? HEAP_ALIGNMENT : (size_t)32 << random_below(12);
    bool zeroed = false;

    slot->size = random_size();
    slot->memory = alignment == HEAP_ALIGNMENT
                       ? heap_allocate(&heap, slot->size, &zeroed)
                       : heap_allocate_aligned(&heap, alignment, slot->size);
    REQUIRE(slot->memory && (uintptr_t)slot->memory % alignment == 0);
    CHECK(!zeroed || holds(slot->memory, slot->size, 0));
}

static void step(struct slot *slot)
{
    size_t size = random_size();

    if (!slot->memory) {
        allocate_into(slot);
    } else if (!CHECK(holds(slot->memory, slot->size, slot->mark)) || random_below(3)) {
        CHECK(heap_free(&heap, slot->memory));
        slot->memory = NULL;
    } else if (heap_resize(&heap, slot->memory, size)) {
        CHECK(holds(slot->memory, size < slot->size ? size : slot->size, slot->mark));
        slot->size = size;
    }
    if (slot->memory) {
        CHECK(heap_usable_size(slot->memory) >= slot->size);
        slot->size = heap_usable_size(slot->memory);
        slot->mark = (unsigned char)random_below(256);
        memset(slot->memory, slot->mark, slot->size);
    }
}

static void free_slots(void)
{
    for (size_t i = 0; i < SLOTS; i++) {
        CHECK(!slots[i].memory || heap_free(&heap, slots[i].memory));
        slots[i].memory = NULL;
    }
}

TEST(random_blocks_never_overlap_and_all_come_back)
{
    for (int i = 0; i < 100000; i++)
        step(&slots[random_below(SLOTS)]);
    free_slots();
    CHECK(arenas <= 1);
    CHECK_EQ(heap.mapped, mapped_bytes);
}

TEST(small_blocks_do_not_pin_a_large_one)
{
    void *large = heap_allocate(&heap, 8 * MIB + 100, NULL);

    for (size_t i = 0; i < SLOTS; i++)
        slots[i].memory = heap_allocate(&heap, 1000, NULL);
    CHECK(heap_free(&heap, large));
    CHECK(mapped_bytes < 2 * MIB);
    free_slots();
}

TEST(arenas_stay_few)
{
    for (size_t i = 0; i < SLOTS; i++)
        slots[i].memory = heap_allocate(&heap, 200000, NULL);
    CHECK(arenas < SLOTS / 6);
    free_slots();
}

TEST(a_loop_does_not_map_each_time)
{
    size_t before = maps;

    for (int i = 0; i < 100; i++)
        CHECK(heap_free(&heap, heap_allocate(&heap, 100000, NULL)));
    CHECK(maps - before <= 1);
}

TEST(uses_the_last_memory_and_then_fails)
{
    size_t count = 0;

    map_limit = 10 * MIB + 50000;
    while (count < SLOTS && (slots[count].memory = heap_allocate(&heap, 20000, NULL)))
        count++;
    CHECK(count < SLOTS && map_limit - mapped_bytes < 24000);
    CHECK(!heap_allocate(&heap, SIZE_MAX, NULL));
    CHECK(!heap_allocate_aligned(&heap, SIZE_MAX / 2 + 1, 1));
    CHECK(!heap_resize(&heap, slots[0].memory, SIZE_MAX));
    map_limit = SIZE_MAX;
    free_slots();
}

TEST(a_second_free_is_refused)
{
    void *first = heap_allocate(&heap, 40, NULL);
    void *second = heap_allocate(&heap, 40, NULL);
    void *third = heap_allocate(&heap, 40, NULL);

    CHECK(heap_free(&heap, first) && !heap_free(&heap, first));
    CHECK(heap_free(&heap, second) && !heap_free(&heap, second));
    CHECK(heap_free(&heap, third));
}
