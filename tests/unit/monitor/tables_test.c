#include <cases.h>
#include <stdlib.h>

#include "monitor/tables.h"

#define ARENA_PHYSICAL 0x12345000
#define ADDRESS 0x000ffffffffff000ul
#define LARGE 0x80
#define RAM_RANGES 8

static const struct nested_format format = {.table = 0x07, .ram = 0x37, .device = 0x1f};
static _Alignas(PAGE) char memory[640 * PAGE];
static struct arena arena;

static void start_arena(size_t pages)
{
    memset(memory, 0xaa, sizeof(memory));
    arena = (struct arena){(uint64_t)memory, (uint64_t)memory + pages * PAGE,
                           ARENA_PHYSICAL - (uint64_t)memory};
}

/* The entry for `address` as if it were for a small page, or 0. */
static uint64_t walk(const uint64_t *table, uint64_t address)
{
    for (int shift = 39;; shift -= 9) {
        uint64_t entry = table[address >> shift & 511];
        if (!entry || shift == 12)
            return entry;
        if (entry & LARGE)
            return shift == 39 ? 0 : entry - LARGE + (address & ADDRESS & ((1ul << shift) - 1));
        table = (const uint64_t *)((entry & ADDRESS) - arena.to_physical);
    }
}

static bool holds(const struct monitor_range *ranges, size_t count, uint64_t address)
{
    for (size_t i = 0; i < count; i++)
        if (address >= ranges[i].start && address < ranges[i].end)
            return true;
    return false;
}

static void check_page(const uint64_t *root, const struct nested_layout *layout, uint64_t page)
{
    uint64_t bits = holds(layout->ram, layout->ram_count, page) ? format.ram : format.device;

    CHECK_EQ(walk(root, page), holds(layout->hidden, HIDDEN_RANGES, page) ? 0 : page | bits);
}

static void check_edges(const uint64_t *root, const struct nested_layout *layout,
                        struct monitor_range range)
{
    check_page(root, layout, range.start - PAGE);
    check_page(root, layout, range.start);
    check_page(root, layout, range.end - PAGE);
    check_page(root, layout, range.end);
}

static uint64_t random_bytes(unsigned bits)
{
    return (1 + (uint64_t)random() % (1ul << (bits - 12))) * PAGE;
}

TEST(nested_tables_hide_the_monitor_cache_only_ram_and_fit_their_estimate)
{
    srandom(1);
    for (int round = 0; round < 40; round++) {
        struct monitor_range ram[RAM_RANGES];
        struct nested_layout layout = {
            .ram = ram, .ram_count = RAM_RANGES, .address_bits = round % 8 ? 39 + round % 3 : 48};

        for (size_t i = 0; i < RAM_RANGES; i++) {
            ram[i].start = (i ? ram[i - 1].end : 0) + random_bytes(20 + 2 * i);
            ram[i].end = ram[i].start + random_bytes(34);
        }
        for (size_t i = 0; i < HIDDEN_RANGES; i++) {
            layout.hidden[i].start = random_bytes(33);
            layout.hidden[i].end = layout.hidden[i].start + random_bytes(23);
        }
        start_arena(nested_pages(layout.address_bits, RAM_RANGES));
        const uint64_t *root = nested_build(&arena, &layout, &format);
        REQUIRE(root);

        for (size_t i = 0; i < RAM_RANGES; i++)
            check_edges(root, &layout, ram[i]);
        for (size_t i = 0; i < HIDDEN_RANGES; i++)
            check_edges(root, &layout, layout.hidden[i]);
        for (int i = 0; i < 1000; i++)
            check_page(root, &layout, random_bytes(37));
        check_page(root, &layout, (1ul << layout.address_bits) - PAGE); /* a 64-bit BAR */
    }
}

TEST(too_small_an_arena_is_an_error)
{
    struct nested_layout layout = {.hidden = {{PAGE, 2 * PAGE}}, .address_bits = 39};

    start_arena(3);
    CHECK(!nested_build(&arena, &layout, &format));
    start_arena(3);
    CHECK(!host_map(&arena, arena_take(&arena, 1), 0, 0, HOST_CODE));
}

TEST(the_monitors_pages_are_supervisor_pages_and_never_writable_code)
{
    const uint64_t code = 0xffffffff80234000;
    const uint64_t data = 0xffff800000345000;

    start_arena(7);
    uint64_t *root = arena_take(&arena, 1);
    REQUIRE(host_map(&arena, root, code, 0x234000, HOST_CODE));
    REQUIRE(host_map(&arena, root, data, 0x345000, HOST_DATA));
    CHECK_EQ(walk(root, code), 0x234001);
    CHECK_EQ(walk(root, data), 0x8000000000345003);
    CHECK_EQ(walk(root, code + PAGE), 0);
}
