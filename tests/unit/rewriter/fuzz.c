/* Damaged files must end in an error or a result, never in a sanitizer's report. */
#include <cases.h>

#include <elf/binary.h>
#include <rewriter/rewrite.h>

#include "toy.h"

#define ROUNDS 20000

/* A toy with a symbol table, unwind tables, a landing pad, a jump table and Go's table. */
static void make_seed(struct toy *toy)
{
    enum {
        FRAMES = 8,
        FDE = FRAMES + 24,
        LSDA = 64,
        GO = 96
    };

    toy_init(toy);
    toy_add_hex(toy, "b00f 0138 48b9 0f22d800 0f01d400 81bf 0f388200 0f01ef00 ffe0");
    toy_add_symbol(toy, STT_FUNC, 0, toy_size(toy));
    toy_add_branch(toy, "488d05", (int64_t)TOY_DATA + 80 - TOY_CODE);
    toy_add_hex(toy, "c3  68 0f01fe00 c3"); /* the PUSH is the landing pad */
    /* .eh_frame_hdr; a CIE "zLR"; an FDE for the code from 0x101a; the end; an LSDA. */
    parse_hex("011bffff 04000000  14000000 00000000 01 7a4c5200 01 78 10 02 03 03 0000000000"
              "14000000 1c000000 1a100000 0e000000 04 00000000 000000  00000000",
              toy->data);
    memcpy(toy->data + FDE + 17, &(uint32_t){TOY_DATA + LSDA}, 4);
    parse_hex("ff ff 01 04  00 07 08 00", toy->data + LSDA);
    memcpy(toy->data + 80, &(int32_t){TOY_CODE - (TOY_DATA + 80)}, 4);
    toy->segments[2] = (Elf64_Phdr){.p_type = PT_GNU_EH_FRAME, .p_vaddr = TOY_DATA};

    uint64_t go_table[] = {0xfffffff1, 1, 0, TOY_CODE + toy_size(toy), [8] = 72, 0, 6};
    toy_add_hex(toy, "b8 0f01ef00 c3");
    memcpy(toy->data + GO, go_table, sizeof(go_table));
    memcpy(toy->names, "\0.gopclntab", 12);
    toy->sections[3] =
        (Elf64_Shdr){.sh_name = 1, .sh_offset = TOY_DATA + GO, .sh_size = sizeof(go_table)};
}

static void read_name(void *context, const struct symbol *symbol)
{
    *(size_t *)context += strlen(symbol->name);
}

/* In a block of its exact size, so that any overrun is seen. Gives how many were removed, or -1. */
static long attempt(const void *bytes, size_t size)
{
    uint8_t *copy = malloc(size + 1);
    struct rewrite result;
    struct binary binary;
    size_t letters = 0;

    memcpy(copy + 1, bytes, size); /* and misaligned */
    const char *problem = rewrite_program(copy + 1, size, &result);
    long removed = problem ? -1 : (long)(result.sites.count - result.left);
    if (!binary_open(&binary, copy + 1, size))
        binary_each_symbol(&binary, read_name, &letters);
    CHECK(problem ? *problem != '\0' : (result.file != NULL) == (removed > 0));
    rewrite_free(&result);
    free(copy);
    return removed;
}

TEST(the_seed_is_rewritten_whole_and_only_with_its_tables)
{
    static struct toy toy;

    make_seed(&toy);
    CHECK_EQ(attempt(&toy, sizeof(toy)), 7);
    toy.data[70] = 0; /* no landing pad */
    CHECK_EQ(attempt(&toy, sizeof(toy)), 6);
    toy.sections[3].sh_name = 0; /* no Go table */
    CHECK_EQ(attempt(&toy, sizeof(toy)), 5);
}

TEST(every_truncation_is_an_error)
{
    static struct toy toy;

    make_seed(&toy);
    for (size_t size = 0; size < TOY_CODE + toy_size(&toy); size++)
        CHECK_EQ(attempt(&toy, size), -1);
}

static void damage(struct toy *toy, size_t size)
{
    static const uint64_t edges[] = {0,         1,          0x7f,      0xff,       0xfff,
                                     0x1000,    0xffff,     INT32_MAX, UINT32_MAX, INT64_MAX,
                                     1UL << 63, -0x11000UL, -8UL,      UINT64_MAX};
    bool in_code = random_below(4) == 0;
    size_t width = 1UL << random_below(4);
    size_t at = in_code ? TOY_CODE + random_below(size - TOY_CODE) : random_below(TOY_DATA + 184);
    uint64_t value = random_below(2) ? edges[random_below(COUNT(edges))] : random_word();

    if (random_below(4) == 0)
        value = random_below(size);
    memcpy((uint8_t *)toy + (at & -width), &value, width);
}

TEST(damaged_files)
{
    static struct toy toy;
    size_t refused = 0;
    size_t rewritten = 0;

    for (int round = 0; round < ROUNDS; round++) {
        make_seed(&toy);
        size_t size = TOY_CODE + toy_size(&toy);
        toy.header.e_type = (uint16_t[]){ET_DYN, ET_DYN, ET_EXEC, ET_REL}[round % 4];
        for (size_t count = 1 + random_below(6); count > 0; count--)
            damage(&toy, size);
        long removed = attempt(&toy, size);
        refused += removed < 0;
        rewritten += removed > 0;
    }
    CHECK(refused > ROUNDS / 10 && rewritten > ROUNDS / 10);
}

TEST(random_code_thick_with_sequences)
{
    static const char *const sequences[] = {"0f01ef", "0f22d8", "0f3882", "0f0138", "0f01d4"};
    static struct toy toy;
    long removed = 0;

    for (int round = 0; round < ROUNDS / 10; round++) {
        toy_init(&toy);
        while (toy_size(&toy) < 200) {
            toy_add(&toy, &(uint64_t){random_word()}, 1 + random_below(8));
            if (random_below(3) == 0)
                toy_add_hex(&toy, sequences[random_below(COUNT(sequences))]);
        }
        for (size_t i = 0; i < TOY_SYMBOLS; i++)
            toy_add_symbol(&toy, STT_FUNC, i * 25, 25);
        long result = attempt(&toy, TOY_CODE + toy_size(&toy));
        CHECK(result >= 0); /* an error would mean that the output did not scan as promised */
        removed += result;
    }
    CHECK(removed > ROUNDS / 10);
}
