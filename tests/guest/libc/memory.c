#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support.h"

#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS)

static volatile size_t too_much = SIZE_MAX - 8;

TEST(large_blocks_go_back)
{
    uint64_t before = own_info().resident_bytes;
    char *block = malloc(16 * MIB);

    REQUIRE(block);
    for (size_t at = 0; at < 16 * MIB; at += PAGE_BYTES)
        block[at] = 1;
    CHECK(own_info().resident_bytes >= before + 16 * MIB);

    void *later = malloc(100000);
    free(block);
    CHECK(own_info().resident_bytes < before + MIB);
    free(later);
}

static bool refused(void *block)
{
    bool was_refused = !block && errno == ENOMEM;

    free(block);
    errno = 0;
    return was_refused;
}

TEST(impossible_sizes_give_enomem)
{
    CHECK(refused(malloc(too_much)));
    CHECK(refused(malloc(too_much >> 28)));
    CHECK(refused(calloc(too_much / 4, 8)));
    CHECK(refused(memalign(4096, too_much)));

    char *kept = strdup("kept");
    char *grown = realloc(kept, too_much);
    CHECK(!grown);
    if (!grown)
        CHECK_STR(kept, "kept");
    free(grown ? grown : kept);
}

TEST(memory_runs_out_and_comes_back)
{
    static void *blocks[4096];
    size_t count = 0;

    while (count < 4096 && (blocks[count] = malloc(4 * MIB)))
        count++;
    CHECK(count > 0 && count < 4096 && errno == ENOMEM);
    while (count)
        free(blocks[--count]);
    blocks[0] = malloc(32 * MIB);
    CHECK(blocks[0]);
    free(blocks[0]);
}

TEST(calloc_clears_used_memory_and_leaves_fresh_memory_alone)
{
    static const char zeros[3000];

    free(memset(malloc(sizeof(zeros)), 0xff, sizeof(zeros)));
    char *block = calloc(1, sizeof(zeros));
    CHECK(block && memcmp(block, zeros, sizeof(zeros)) == 0);
    free(block);

    uint64_t before = own_info().resident_bytes;
    block = calloc(32, MIB);
    CHECK(block && own_info().resident_bytes < before + 5 * MIB);
    free(block);
}

TEST(realloc_keeps_contents_and_seldom_moves)
{
    char *block = NULL;
    int moves = 0;

    for (size_t pages = 1; pages <= 1024; pages++) {
        uintptr_t old = (uintptr_t)block;
        block = reallocf(block, pages * PAGE_BYTES);
        REQUIRE(block);
        moves += (uintptr_t)block != old;
        block[pages * PAGE_BYTES - 1] = (char)pages;
    }
    CHECK(moves < 40);
    for (size_t pages = 1; pages <= 1024; pages++)
        CHECK_EQ(block[pages * PAGE_BYTES - 1], (char)pages);
    block = reallocf(block, PAGE_BYTES);
    CHECK(block && block[PAGE_BYTES - 1] == 1 && malloc_usable_size(block) < MIB);
    free(block);
}

TEST(aligned_allocation)
{
    void *block = NULL;

    for (size_t alignment = 8; alignment <= MIB; alignment *= 2) {
        REQUIRE(posix_memalign(&block, alignment, 100) == 0);
        CHECK_EQ((uintptr_t)block % alignment, 0);
        free(block);
    }
    CHECK_EQ(posix_memalign(&block, 24, 100), EINVAL);
    CHECK_EQ(posix_memalign(&block, 4, 100), EINVAL);
    block = valloc(1);
    CHECK(block && (uintptr_t)block % PAGE_BYTES == 0);
    free(block);
}

TEST(mmap_gives_zeroed_pages)
{
    char *pages = mmap(NULL, 2 * PAGE_BYTES + 1, PROT_READ | PROT_WRITE, PRIVATE, -1, 0);

    REQUIRE(pages != MAP_FAILED);
    CHECK_EQ(pages[3 * PAGE_BYTES - 1], 0);
    pages[0] = 1;
    CHECK_EQ(munmap(pages, 1), 0);
    CHECK(mmap(pages, 1, PROT_READ, PRIVATE | MAP_FIXED, -1, 0) == pages);
    CHECK_EQ(pages[0], 0);
    CHECK_FAILS(munmap(pages + 1, 1), EINVAL);
    CHECK_EQ(munmap(pages, 2 * PAGE_BYTES + 1), 0);
}

TEST(mmap_refuses_what_it_cannot_do)
{
    CHECK_FAILS(mmap(NULL, 0, PROT_READ, PRIVATE, -1, 0), EINVAL);
    CHECK_FAILS(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, 0, 0), ENODEV);
    CHECK_FAILS(mmap(NULL, 1, PROT_READ | PROT_EXEC, PRIVATE, -1, 0), ENOTSUP);
    CHECK_FAILS(mmap(NULL, too_much, PROT_READ, PRIVATE, -1, 0), ENOMEM);
}

TEST(sbrk_moves_a_contiguous_break)
{
    char *start = sbrk(100);

    REQUIRE(start != (void *)-1);
    CHECK(sbrk(3 * MIB) == start + 100);
    start[0] = start[3 * MIB + 99] = 1;
    CHECK_FAILS(sbrk(PTRDIFF_MAX), ENOMEM);
    CHECK_FAILS(sbrk(-4 * (ptrdiff_t)MIB), ENOMEM);
    CHECK(sbrk(-3 * (ptrdiff_t)MIB - 100) != (void *)-1 && sbrk(0) == start);
}
