#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <wctype.h>

#include "support.h"

#define SPAN 2000
#define START 200

static unsigned char pattern(size_t at)
{
    return (unsigned char)(at * 7 + at / 256 + 1);
}

static void fill(unsigned char *bytes)
{
    for (size_t i = 0; i < SPAN; i++)
        bytes[i] = pattern(i);
}

/* Every size around the routines' thresholds, and a few between. */
static size_t next_size(size_t size)
{
    if (size >= 560 && size < 1530)
        return size + 97 < 1530 ? size + 97 : 1530;
    return size + (size < 36 || (size + 2) % 64 < 4 ? 1 : 1 + (size % 64 < 50) * 10);
}

TEST(memmove_in_both_directions)
{
    static const int shifts[] = {-199, -129, -128, -16, -9, -1, 0, 1, 7, 16, 127, 128, 199};
    unsigned char bytes[SPAN];

    for (size_t size = 0; size < 1590; size = next_size(size)) {
        for (size_t s = 0; s < sizeof(shifts) / sizeof(*shifts); s++) {
            size_t from = START + (size + s) % 11;
            size_t to = from + shifts[s];
            fill(bytes);
            REQUIRE(memmove(bytes + to, bytes + from, size) == bytes + to);
            for (size_t i = 0; i < SPAN; i++)
                REQUIRE(bytes[i] == pattern(i - to < size ? i - shifts[s] : i));
        }
    }
}

/* Around the sizes at which the loop makes one more round, and with both ends at any alignment. */
TEST(long_copies)
{
    static const size_t sizes[] = {1536, 1537, 1551, 1552, 2047, 2048, 2063, 2064, 4096, 5003};
    static const int shifts[] = {-5100, -513, -17, -1, 1, 16, 511, 5100};
    static unsigned char bytes[15400];

    for (size_t n = 0; n < sizeof(sizes) / sizeof(*sizes); n++) {
        for (size_t s = 0; s < sizeof(shifts) / sizeof(*shifts); s++) {
            size_t from = 5120 + (n + s) % 16, to = from + shifts[s], size = sizes[n];
            for (size_t i = 0; i < sizeof(bytes); i++)
                bytes[i] = pattern(i);
            REQUIRE((abs(shifts[s]) > 5003 ? memcpy : memmove)(bytes + to, bytes + from, size) ==
                    bytes + to);
            for (size_t i = 0; i < sizeof(bytes); i++)
                REQUIRE(bytes[i] == pattern(i - to < size ? i - shifts[s] : i));
        }
    }
}

TEST(memcpy_stays_in_bounds)
{
    unsigned char from[SPAN], to[SPAN];

    fill(from);
    for (size_t size = 0; size < 1590; size = next_size(size)) {
        size_t at = START + size % 13;
        memset(to, 0, sizeof(to));
        REQUIRE(memcpy(to + at, from + 3, size) == to + at);
        for (size_t i = 0; i < SPAN; i++)
            REQUIRE(to[i] == (i - at < size ? pattern(i - at + 3) : 0));
    }
}

TEST(memset_stays_in_bounds)
{
    unsigned char bytes[SPAN];

    for (size_t size = 0; size < 560; size = next_size(size)) {
        for (size_t at = START; at < START + 16; at += 5) {
            fill(bytes);
            REQUIRE(memset(bytes + at, 0xa5, size) == bytes + at);
            for (size_t i = 0; i < SPAN; i++)
                REQUIRE(bytes[i] == (i - at < size ? 0xa5 : pattern(i)));
        }
    }
}

static void check_searches(char *text, size_t size)
{
    char copy[80];

    memset(text, 'a', size);
    memcpy(copy, text, size);
    CHECK(!memchr(text, 'b', size) && memcmp(text, copy, size) == 0);
    for (size_t at = 0; at < size; at++) {
        text[at] = '\xf0';
        CHECK(memchr(text, 0xf0, size) == text + at &&
              memchr(text, 0xf0, SIZE_MAX / 2) == text + at);
        CHECK(!memchr(text, 0xf0, at) && memcmp(text, copy, at) == 0);
        CHECK(memcmp(text, copy, size) > 0 && memcmp(copy, text, size) < 0);
        text[at] = '\0';
        CHECK_EQ(strlen(text), at);
        text[at] = 'a';
    }
}

/* The pages on both sides of a mapping are unmapped. */
TEST(searches_stay_on_their_page)
{
    char *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(page != MAP_FAILED);
    for (size_t size = 0; size < 70; size++) {
        check_searches(page + size % 16, size);
        check_searches(page + PAGE_BYTES - size, size);
    }
    munmap(page, PAGE_BYTES);
}

TEST(memcmp_finds_a_difference_anywhere_in_a_long_run)
{
    static unsigned char left[SPAN];
    static unsigned char right[SPAN];
    static const size_t sizes[] = {95, 96, 111, 512, 527, 1024, 1199};

    for (size_t s = 0; s < sizeof(sizes) / sizeof(*sizes); s++) {
        for (size_t skew = 0; skew < 16; skew += 5) {
            fill(left);
            memset(right, 0, sizeof(right));
            unsigned char *copy = memcpy(right + skew, left + 3, sizes[s]);
            REQUIRE(memcmp(left + 3, copy, sizes[s]) == 0);
            for (size_t at = 0; at < sizes[s]; at++) {
                copy[at] ^= 0x80;
                int order = memcmp(left + 3, copy, sizes[s]);
                REQUIRE(left[3 + at] < copy[at] ? order < 0 : order > 0);
                copy[at] ^= 0x80;
            }
        }
    }
}

static int jumped_with(int value)
{
    jmp_buf target;
    volatile bool jumped = false;
    int result = setjmp(target);

    if (jumped)
        return result;
    jumped = true;
    longjmp(target, value);
}

TEST(memcmp_of_a_few_bytes_goes_by_the_first_difference)
{
    int (*volatile compare)(const void *, const void *, size_t) = memcmp;

    for (size_t size = 1; size < 16; size++) {
        for (size_t at = 0; at <= size; at++) {
            unsigned char low[16] = {0}, high[16] = {0};
            memset(low + at, UINT8_MAX, sizeof(low) - at);
            low[at] = 1;
            high[at] = 0x80;
            REQUIRE(at < size ? compare(low, high, size) < 0 && compare(high, low, size) > 0
                              : compare(low, high, size) == 0);
        }
    }
}

TEST(strchr_looks_only_between_the_start_and_the_end)
{
    char *(*volatile find)(const char *, int) = strchr;
    char bytes[80];

    for (size_t start = 1; start <= 16; start++) {
        for (size_t length = 1; length < 40; length++) {
            char *text = bytes + start;
            memset(bytes, '\xe9', sizeof(bytes));
            memset(text, 'a', length);
            text[length] = text[-1] = '\0';
            REQUIRE(!find(text, 0xe9) && find(text, 0) == text + length && find(text, 'a') == text);
            text[length - 1] = '\xe9';
            REQUIRE(find(text, 0xe9) == text + length - 1);
        }
    }
}

TEST(longjmp_never_gives_zero)
{
    CHECK_EQ(jumped_with(0), 1);
    CHECK_EQ(jumped_with(1), 1);
    CHECK_EQ(jumped_with(-7), -7);
}

TEST(wide_characters_change_case)
{
    CHECK_EQ(towctrans(L'a', wctrans("toupper")), L'A');
    CHECK_EQ(towlower(L'Z'), L'z');
}

TEST(formats_numbers)
{
    char text[80];

    snprintf(text, sizeof(text), "%zu %lld %.3f %g %a", (size_t)7, -(1LL << 40), 3.14159, 1e100,
             1.0);
    CHECK_STR(text, "7 -1099511627776 3.142 1e+100 0x1p+0");
}
