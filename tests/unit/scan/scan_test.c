/* The scanner, against the assembler's encodings and against a table of all three-byte strings. */
#include <stdlib.h>

#include <cases.h>
#include <rewriter/scan.h>

#define NOTHING (-1)

/* What the scanner finds in the bytes that the assembler makes of some instructions. */
#define FOUND_IN(instructions)                                                              \
    ({                                                                                      \
        const uint8_t *start, *end;                                                         \
        __asm__(".pushsection .rodata.samples, \"a\"; 1: " instructions "; 2: .popsection;" \
                "lea 1b(%%rip), %0; lea 2b(%%rip), %1"                                      \
                : "=r"(start), "=r"(end));                                                  \
        first_kind(start, end - start);                                                     \
    })

static int first_kind(const uint8_t *code, size_t size)
{
    enum forbidden kind;

    return scan_find(code, size, 0, &kind) < size ? (int)kind : NOTHING;
}

/* The encodings as the manuals list them: opcode, and the range of the byte after it. */
static int expected_kind(const uint8_t *bytes)
{
    static const struct {
        uint8_t opcode, least, most;
        enum forbidden kind;
    } encodings[] = {
        {0x01, 0xef, 0xef, FORBIDDEN_WRPKRU},  {0x01, 0xd4, 0xd4, FORBIDDEN_VMFUNC},
        {0x01, 0xd1, 0xd1, FORBIDDEN_XSETBV},  {0xae, 0xd8, 0xdf, FORBIDDEN_WRGSBASE},
        {0x01, 0xfe, 0xfe, FORBIDDEN_INVLPGB}, {0x38, 0x82, 0x82, FORBIDDEN_INVPCID},
        {0x01, 0x38, 0x3f, FORBIDDEN_INVLPG},  {0x01, 0x78, 0x7f, FORBIDDEN_INVLPG},
        {0x01, 0xb8, 0xbf, FORBIDDEN_INVLPG},  {0x22, 0x18, 0x1f, FORBIDDEN_MOV_CR3},
        {0x22, 0x58, 0x5f, FORBIDDEN_MOV_CR3}, {0x22, 0x98, 0x9f, FORBIDDEN_MOV_CR3},
        {0x22, 0xd8, 0xdf, FORBIDDEN_MOV_CR3},
    };

    for (size_t i = 0; bytes[0] == 0x0f && i < sizeof(encodings) / sizeof(encodings[0]); i++)
        if (bytes[1] == encodings[i].opcode && bytes[2] >= encodings[i].least &&
            bytes[2] <= encodings[i].most)
            return (int)encodings[i].kind;
    return NOTHING;
}

TEST(finds_what_the_assembler_emits)
{
    CHECK_EQ(FOUND_IN("wrpkru"), FORBIDDEN_WRPKRU);
    CHECK_EQ(FOUND_IN("mov %%rax, %%cr3"), FORBIDDEN_MOV_CR3);
    CHECK_EQ(FOUND_IN("mov %%r15, %%cr3"), FORBIDDEN_MOV_CR3);
    CHECK_EQ(FOUND_IN("invlpg (%%rax)"), FORBIDDEN_INVLPG);
    CHECK_EQ(FOUND_IN("invlpg %%gs:0x1000(%%r12, %%rcx, 8)"), FORBIDDEN_INVLPG);
    CHECK_EQ(FOUND_IN("invpcid (%%r8), %%r9"), FORBIDDEN_INVPCID);
    CHECK_EQ(FOUND_IN("invlpgb"), FORBIDDEN_INVLPGB);
    CHECK_EQ(FOUND_IN("vmfunc"), FORBIDDEN_VMFUNC);
    CHECK_EQ(FOUND_IN("wrgsbase %%r9"), FORBIDDEN_WRGSBASE);
    CHECK_EQ(FOUND_IN("xsetbv"), FORBIDDEN_XSETBV);
}

TEST(finds_sequences_inside_and_across_instructions)
{
    CHECK_EQ(FOUND_IN("mov $0xef010f, %%eax"), FORBIDDEN_WRPKRU);
    CHECK_EQ(FOUND_IN("mov $0x0f, %%al; add %%ebp, %%edi"), FORBIDDEN_WRPKRU);
}

TEST(passes_their_harmless_neighbours)
{
    CHECK_EQ(FOUND_IN("rdpkru; rdtscp; swapgs; xgetbv; sgdt (%%rax)"), NOTHING);
    CHECK_EQ(FOUND_IN("mov %%cr3, %%rax; mov %%rax, %%cr2; pshufb %%xmm0, %%xmm1"), NOTHING);
}

TEST(judges_every_three_bytes_as_the_manuals_do)
{
    for (uint32_t word = 0; word < 1u << 24; word++) {
        const uint8_t bytes[] = {word, word >> 8, word >> 16};

        if (first_kind(bytes, sizeof(bytes)) != expected_kind(bytes))
            FAIL("wrong about %02x %02x %02x", bytes[0], bytes[1], bytes[2]);
    }
}

/* Each buffer is exactly as long as its contents, so the sanitizer sees a read past the end. */
TEST(walks_dense_random_code_without_missing_or_overrunning)
{
    static const uint8_t alphabet[] = {0x0f, 0x0f, 0x01, 0x22, 0x38, 0x82, 0xef, 0xd8, 0xfe, 0x90};
    unsigned seed = 1, total = 0;

    for (size_t trial = 0; trial < 20000; trial++) {
        size_t size = trial % 40 + 1, from = 0;
        uint8_t *code = malloc(size);
        enum forbidden kind;

        REQUIRE(code);
        for (size_t i = 0; i < size; i++)
            code[i] = alphabet[rand_r(&seed) % sizeof(alphabet)];
        for (size_t at = 0; at + SCAN_SEQUENCE_BYTES <= size; at++) {
            if (expected_kind(code + at) == NOTHING)
                continue;
            CHECK_EQ(scan_find(code, size, from, &kind), at);
            from = at + 1;
            total++;
        }
        CHECK_EQ(scan_find(code, size, from, &kind), size);
        CHECK_EQ(scan_find(code, size, size + 1, &kind), size);
        free(code);
    }
    CHECK(total > 1000);
}

TEST(names_each_kind_differently)
{
    for (enum forbidden a = FORBIDDEN_WRPKRU; a <= FORBIDDEN_VMFUNC; a++)
        for (enum forbidden b = FORBIDDEN_WRPKRU; b < a; b++)
            CHECK(strcmp(scan_name(a), scan_name(b)) != 0);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
