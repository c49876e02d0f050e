/* Each sequence, at each position of each form: the rewritten code does what the original does. */
#include <cases.h>

#include <rewriter/emit.h>
#include <rewriter/rewrite.h>

#include "forms.h"
#include "machine.h"
#include "toy.h"

#define DRAWS 12
#define KINDS (FORBIDDEN_VMFUNC + 1)
#define EXIT 0x400000 /* an offset beyond the image */
#define PLAIN "41 b3 01  41 b3 02  41 b3 03  41 b3 04  41 b3 05"

/* What surrounds the sample decides which tactic can be used. */
enum setting {
    STRAIGHT,
    TARGETS_AND_FILLER,
    TARGETS_AND_PLAIN_CODE,
    SETTINGS,
};

struct trial {
    struct toy toy;
    struct sample sample;
    struct state start;
    uint64_t pointer_at;
    uint64_t ignored_flags;
};

static void build(struct trial *trial, enum setting setting)
{
    const struct sample *sample = &trial->sample;
    struct toy *toy = &trial->toy;

    toy_init(toy);
    toy_add(toy, sample->bytes, sample->starts[3]);
    toy_add_branch(toy, "e9", EXIT);
    while (toy_size(toy) < sample->starts[2] + 0x0f) /* where a short branch leads */
        toy_add_hex(toy, "f4");
    size_t landing = toy_size(toy);
    if (setting == TARGETS_AND_PLAIN_CODE)
        toy_add_hex(toy, PLAIN);
    toy_add_branch(toy, "e9", EXIT + 1);
    toy_add_symbol(toy, STT_FUNC, 0, toy_size(toy));
    if (setting == TARGETS_AND_FILLER)
        toy_add_hex(toy, "0f1f440000");

    /* Another function leads into this one, as the cold part of a function does. */
    size_t other = toy_size(toy);
    for (size_t i = 1; i < COUNT(sample->starts) && setting != STRAIGHT; i++)
        toy_add_branch(toy, "0f84", (int64_t)sample->starts[i]);
    toy_add_branch(toy, "e9", (int64_t)landing);
    toy_add_symbol(toy, STT_FUNC, other, toy_size(toy) - other);
}

static ZydisRegister whole(ZydisRegister part)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

static uint64_t *register_of(struct state *state, ZydisRegister name)
{
    return &state->registers[whole(name) - ZYDIS_REGISTER_RAX];
}

static uint64_t address_of(struct state *state, const struct instruction *instruction,
                           const ZydisDecodedOperandMem *memory)
{
    uint64_t address = memory->disp.value;

    if (instruction_is_rip_relative(instruction))
        address = instruction_goal(instruction);
    else if (memory->base)
        address += *register_of(state, memory->base);
    if (memory->index)
        address += *register_of(state, memory->index) * memory->scale;
    if (instruction->decoded.address_width == 32)
        address = (uint32_t)address;
    return address + (memory->segment == ZYDIS_REGISTER_GS ? MACHINE_GS : 0);
}

static const ZydisDecodedOperandMem *memory_of(const struct instruction *instruction)
{
    for (size_t i = 0; i < instruction->decoded.operand_count_visible; i++)
        if (instruction->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return &instruction->operands[i].mem;
    return NULL;
}

static bool writes(const struct instruction *instruction, ZydisRegister name)
{
    for (size_t i = 0; i < instruction->decoded.operand_count; i++) {
        const ZydisDecodedOperand *each = &instruction->operands[i];
        if (each->type == ZYDIS_OPERAND_TYPE_REGISTER && name &&
            each->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            whole(each->reg.value) == whole(name))
            return true;
    }
    return false;
}

/* Gives the memory operand's registers values with which it can be reached, if there are any. */
static void aim(struct state *state, const struct instruction *instruction)
{
    const ZydisDecodedOperandMem *memory = memory_of(instruction);

    if (memory && memory->index)
        *register_of(state, memory->index) = random_below(64) * 16;
    if (memory && memory->base && !instruction_is_rip_relative(instruction) &&
        whole(memory->base) != ZYDIS_REGISTER_RSP) {
        uint64_t goal = MACHINE_DATA + 0x20000000 + random_below(256) * 16;
        *register_of(state, memory->base) += goal - address_of(state, instruction, memory);
    }
}

static bool is_safe(struct state *state, const struct instruction *instruction)
{
    const ZydisDecodedOperandMem *memory = memory_of(instruction);

    return !memory || memory->type == ZYDIS_MEMOP_TYPE_AGEN ||
           machine_may_touch(address_of(state, instruction, memory));
}

static bool choose_state(struct trial *trial)
{
    const struct sample *sample = &trial->sample;
    struct state *state = &trial->start;
    struct instruction pair[2]; /* the form's, and the next */

    for (size_t i = 0; i < sizeof(*state); i += sizeof(uint64_t))
        memcpy((char *)state + i, &(uint64_t){random_word()}, sizeof(uint64_t));
    state->registers[1] = random_below(2) ? state->registers[1] : random_below(2); /* for LOOP */
    state->registers[RSP] = MACHINE_STACK;
    state->rip = MACHINE_IMAGE + TOY_CODE;
    trial->ignored_flags = 0;
    for (size_t i = 2; i-- > 0;) {
        struct span bytes = {sample->bytes + sample->starts[i + 1], ZYDIS_MAX_INSTRUCTION_LENGTH};
        if (!instruction_decode(bytes, state->rip + sample->starts[i + 1], &pair[i]))
            return false;
        trial->ignored_flags |= pair[i].decoded.cpu_flags->undefined;
        aim(state, &pair[i]);
    }
    trial->pointer_at = MACHINE_STACK; /* for RET */
    if (pair[0].decoded.meta.branch_type && memory_of(&pair[0]))
        trial->pointer_at = address_of(state, &pair[0], memory_of(&pair[0]));

    /* The next must find its address as aimed, and a stack in case it needs a trampoline. */
    const ZydisDecodedOperandMem *next = memory_of(&pair[1]);
    if (next && (writes(&pair[0], next->base) || writes(&pair[0], next->index)))
        return false;
    return is_safe(state, &pair[0]) && is_safe(state, &pair[1]) &&
           (bytes_are_clean(pair[1].bytes, pair[1].decoded.length) ||
            !writes(&pair[0], ZYDIS_REGISTER_RSP));
}

static void report(const struct trial *trial, enum setting setting, const char *what)
{
    char hex[3 * sizeof(trial->sample.bytes)] = "";

    for (size_t i = 0; i < trial->sample.starts[3]; i++)
        snprintf(hex + 3 * i, 4, "%02x ", trial->sample.bytes[i]);
    printf("%sin setting %d: %s\n", hex, setting, what);
    FAIL("%sin setting %d: %s", hex, setting, what);
}

/* A thread that changes versions in mid-run must end as it would have. Gives what differs. */
static const char *try_resumes(const struct trial *trial, const struct rewrite *result)
{
    static struct ending endings[2];
    const uint8_t *versions[] = {(const uint8_t *)&trial->toy, result->file};
    struct state start = trial->start;
    const char *problem = NULL;

    for (size_t i = 0; i < result->resumes.count && !problem; i++) {
        const struct resume *resume = &result->resumes.items[i];
        for (int rewritten = 0; rewritten < 2; rewritten++) {
            start.rip =
                MACHINE_IMAGE + (rewritten == resume->into_rewritten ? resume->to : resume->from);
            machine_run(versions[rewritten], &start, trial->pointer_at, &endings[rewritten]);
        }
        if (endings[0].left)
            problem = machine_compare(&start, &endings[0], &endings[1], trial->ignored_flags);
    }
    return problem;
}

/* False if the original does not run to its end, so that the draw shows nothing. */
static bool try_in(struct trial *trial, enum setting setting)
{
    static struct ending original;
    static struct ending rewritten;
    struct rewrite result;
    struct rewrite again = {0};

    build(trial, setting);
    machine_run((uint8_t *)&trial->toy, &trial->start, trial->pointer_at, &original);
    if (!original.left)
        return false;
    const char *problem = rewrite_program(&trial->toy, sizeof(trial->toy), &result);
    for (size_t i = 0; i < result.sites.count && !problem; i++)
        if (result.sites.items[i].outcome != OUTCOME_REMOVED)
            problem = outcome_reason(result.sites.items[i].outcome);
    if (!problem && (rewrite_scan(result.file, result.size, &again) || again.left))
        problem = "the output is not clean";

    /* From the start, and from each instruction that is a branch's goal. */
    struct state start = trial->start;
    for (size_t i = 0; i < (setting == STRAIGHT ? 1 : 4) && !problem; i++) {
        start.rip = trial->start.rip + trial->sample.starts[i];
        if (i > 0)
            machine_run((uint8_t *)&trial->toy, &start, trial->pointer_at, &original);
        machine_run(result.file, &start, trial->pointer_at, &rewritten);
        if (original.left)
            problem = machine_compare(&start, &original, &rewritten, trial->ignored_flags);
    }
    if (!problem)
        problem = try_resumes(trial, &result);
    if (problem)
        report(trial, setting, problem);
    rewrite_free(&result);
    rewrite_free(&again);
    return true;
}

static size_t try_form(const struct form *form, enum addressing addressing)
{
    static struct trial trial;
    size_t tried = 0;

    for (int position = -2; position < ZYDIS_MAX_INSTRUCTION_LENGTH; position++) {
        for (enum forbidden kind = 0; kind < KINDS; kind++) {
            for (int draw = 0; draw < DRAWS; draw++) {
                if (!sample_draw(&trial.sample, form, addressing, kind, position) ||
                    !choose_state(&trial) || !try_in(&trial, STRAIGHT))
                    continue;
                /* The setting matters only to an instruction that is too short for a jump. */
                if (trial.sample.starts[2] - trial.sample.starts[1] < 5 || position < 0)
                    for (enum setting setting = STRAIGHT + 1; setting < SETTINGS; setting++)
                        CHECK(try_in(&trial, setting));
                tried++;
                break;
            }
        }
    }
    return tried;
}

TEST(every_sequence_at_every_position_of_every_form)
{
    size_t total = 0;

    for (const struct form *form = forms; form < forms + form_count; form++) {
        size_t tried = 0;
        if (form->opcode[0] == 'c' && strchr("45", form->opcode[1]) &&
            !__builtin_cpu_supports("avx"))
            continue;
        for (int addressing = 0; addressing < (form->reg == NO_MODRM ? 1 : ADDRESSINGS);
             addressing++)
            tried += try_form(form, addressing);
        if (tried < KINDS - 1)
            FAIL("the form %s was tried only %zu times", form->opcode, tried);
        total += tried;
    }
    printf("%zu plantings in %zu forms\n", total, form_count);
}

/* The control: the comparison must notice each kind of damage that a trampoline could do. */
TEST(the_comparison_notices_a_difference)
{
    static const struct {
        const char *code;
        const char *difference;
    } cases[] = {
        {"90", NULL},
        {"f6 542480", "the stack or its red zone"}, /* notb -128(%rsp) */
        {"f6 9424 7fffffff", NULL},                 /* notb -129(%rsp) */
        {"49 f7d7", "a general register"},
        {"f5", "a flag"},
        {"0f57 f8", "an XMM register"},
        {"f6 10", "memory"},
        {"cc", "where it ended"},
    };
    static struct ending endings[2];
    static struct toy toy;
    struct state start = {.registers = {MACHINE_DATA, [RSP] = MACHINE_STACK},
                          .rip = MACHINE_IMAGE + TOY_CODE,
                          .xmm = {{1}}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        toy_init(&toy);
        toy_add_hex(&toy, "8a 08");
        toy_add_hex(&toy, cases[i].code);
        toy_add_branch(&toy, "e9", EXIT);
        machine_run((uint8_t *)&toy, &start, 0, &endings[i > 0]);
        const char *found = machine_compare(&start, &endings[0], &endings[i > 0], 0);
        CHECK_STR(found ? found : "nothing", cases[i].difference ? cases[i].difference : "nothing");
    }
}
