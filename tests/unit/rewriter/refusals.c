/* What the rewriter must leave alone, and the targets that it must not write over. */
#include <cases.h>

#include <rewriter/rewrite.h>

#include "toy.h"

/* mov $0xf,%al; cmp %al,0x1000(%rdx): INVPCID across a short instruction and a long one. */
#define SPANNING "b0 0f  38 82 00100000"
/* mov $0xf,%al; add %edi,(%rax): INVLPG across two that are too short for a jump. */
#define CRAMPED "b0 0f  01 38"

static struct toy toy;

static void begin(const char *function)
{
    toy_init(&toy);
    toy_add_hex(&toy, function);
    toy_add_symbol(&toy, STT_FUNC, 0, toy_size(&toy));
}

/* Of the toy's only sequence. */
static const char *outcome(void)
{
    struct rewrite result;
    const char *said = rewrite_program(&toy, sizeof(toy), &result);

    if (!said && CHECK_EQ(result.sites.count, 1)) {
        said = outcome_name(result.sites.items[0].outcome);
        CHECK_EQ(result.file == NULL, result.left);
    }
    rewrite_free(&result);
    return said;
}

TEST(each_reason_for_leaving_a_sequence)
{
    static const struct {
        const char *function;
        const char *outcome;
    } cases[] = {
        {"0f01ef c3", "deliberate"},
        {"66 41 0f22d8 c3", "deliberate"},
        {"66 0f3882 00 c3", "deliberate"},
        {"7401 b8 0f01ef c3 c3", "deliberate"}, /* hidden in a MOV, and jumped to */
        {"eb05 b8 0f01ef00 c3", "unreached"},
        {"c3 b8 0f01ef00", "unreached"},
        {"8b05 01000000 b8 0f01ef00 c3", "data"},        /* its immediate is read */
        {"488d3d 02000000 ffd0 b8 0f01ef00 c3", "data"}, /* a table after a call */
        {"7404 b8 0f01ef 90 c3", "overlap"},
        {"7402 b00f 0138 74fc 74fc c3", "no-room"},
        {"c8 0f01ef c3", "no-encoding"},           /* ENTER */
        {"eb03 060606 b8 0f01ef00 c3", "removed"}, /* data nearby is no obstacle */
        {"ffe0 b8 0f01ef00 c3", "removed"},        /* a case of a switch */
        {"ffe0 b8 0f01ef00 06", "unreached"},      /* but not of an irregular function */
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        begin(cases[i].function);
        CHECK_STR(outcome(), cases[i].outcome);
    }
}

TEST(what_follows_a_functions_last_call_is_not_taken_for_code)
{
    begin("ffd0");
    toy_add_hex(&toy, "b8 0f01ef00 c3");
    CHECK_STR(outcome(), "unreached");
}

TEST(an_object_symbol_marks_data)
{
    begin("b8 0f01ef00 c3");
    toy_add_symbol(&toy, STT_OBJECT, 1, 4);
    CHECK_STR(outcome(), "data");
}

TEST(code_that_changes_at_run_time_is_left)
{
    begin("b8 0f01ef00 c3");
    toy.segments[1].p_flags |= PF_W;
    CHECK_STR(outcome(), "mutable");

    begin("b8 0f01ef00 c3");
    memcpy(toy.data, &(Elf64_Dyn){.d_tag = DT_TEXTREL}, sizeof(Elf64_Dyn));
    toy.segments[2] = (Elf64_Phdr){.p_type = PT_DYNAMIC, .p_offset = TOY_DATA, .p_filesz = 32};
    CHECK_STR(outcome(), "mutable");
}

/* In each, the only window that has room spans the second instruction of CRAMPED. */
TEST(every_way_into_an_instruction_is_respected)
{
    enum {
        SECOND = TOY_CODE + 2
    };

    begin(CRAMPED "ffe0");
    CHECK_STR(outcome(), "removed"); /* the control: nothing leads there */

    begin(CRAMPED "ffe0");
    memcpy(toy.data, &(uint64_t){SECOND}, 8);
    CHECK_STR(outcome(), "no-room");

    begin(CRAMPED "ffe0");
    toy_add_symbol(&toy, STT_NOTYPE, 2, 0);
    CHECK_STR(outcome(), "no-room");

    begin(CRAMPED "ffe0");
    toy_add_branch(&toy, "e9", 2); /* from bytes that are not known to be code */
    CHECK_STR(outcome(), "no-room");

    for (int32_t goal = SECOND - 2; goal <= SECOND; goal += 2) {
        begin(CRAMPED "ffe0");
        toy_add_branch(&toy, "488d05", (int64_t)TOY_DATA - TOY_CODE);
        toy_add_hex(&toy, "c3");
        toy_add_symbol(&toy, STT_FUNC, 6, 8);
        memcpy(toy.data, &(int32_t){goal - (int32_t)TOY_DATA}, 4);
        CHECK_STR(outcome(), goal == SECOND ? "no-room" : "removed");
    }
}

TEST(a_sequence_across_the_end_of_a_segment_is_removed)
{
    struct rewrite result;

    toy_init(&toy);
    while (toy_size(&toy) < TOY_PAGE - 2)
        toy_add_hex(&toy, "90");
    toy_add_hex(&toy, SPANNING "c3");
    toy_add_symbol(&toy, STT_FUNC, 0, toy_size(&toy));
    toy.segments[2] = toy.segments[1];
    toy.segments[1].p_filesz = toy.segments[1].p_memsz = TOY_PAGE;
    toy.segments[2].p_vaddr = toy.segments[2].p_offset = TOY_CODE + TOY_PAGE;
    toy.segments[2].p_filesz = toy.segments[2].p_memsz -= TOY_PAGE;
    CHECK_STR(outcome(), "removed");

    toy.segments[2].p_vaddr += TOY_PAGE; /* no longer neighbours */
    CHECK(!rewrite_scan(&toy, sizeof(toy), &result));
    CHECK_EQ(result.sites.count, 0);
    rewrite_free(&result);
}

/* With these sizes of data between code and trampolines, a first try's jumps spell sequences. */
TEST(a_sequence_in_the_new_jumps_is_avoided)
{
    static const uint64_t distances[] = {0x38010f, 0xb8010f00 - 0x80000000, 0x010f0010, 0x220f0010};

    for (size_t i = 0; i < COUNT(distances); i++) {
        size_t start = -(distances[i] + 5) % TOY_PAGE;
        uint64_t headers = TOY_CODE + start + 5 + distances[i] - TOY_PAGE;

        toy_init(&toy);
        while (toy_size(&toy) < start)
            toy_add_hex(&toy, "cc");
        toy_add_hex(&toy, distances[i] >> 24 == 0x22 ? "b8 0f01ef00 58 c3" : "b8 0f01ef00 38c0 c3");
        toy_add_symbol(&toy, STT_FUNC, start, toy_size(&toy) - start);
        toy.segments[2] =
            (Elf64_Phdr){.p_type = PT_LOAD, .p_flags = PF_R, .p_vaddr = headers - 1, .p_memsz = 1};
        CHECK_STR(outcome(), "removed");
    }
}
