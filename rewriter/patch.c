/*
 * A patch replaces a window: whole instructions in a row, that control enters only at the first.
 * The tactics, cheapest first:
 *
 *   swap     the other encoding of a register-to-register operation
 *   detour   a jump to a trampoline, over a window of five bytes or more
 *   hop      a two-byte jump to an island that holds the long one: unused filler, or the spare half
 *            of a ten-byte window nearby, which is detoured to make room
 */
#include "patch.h"

#include <string.h>

#include "relocate.h"
#include "scan.h"
#include "substitute.h"

#define HOP_BYTES 2
#define WINDOW_MAX (2 * JUMP_BYTES + ZYDIS_MAX_INSTRUCTION_LENGTH)

struct window {
    uint64_t start;
    uint64_t end;
    uint8_t bytes[WINDOW_MAX]; /* what is to replace it */
};

struct patcher {
    struct code *code;
    struct emitter *emitter;
    bool had_room;
};

static size_t size_of(const struct window *window)
{
    return window->end - window->start;
}

/* Exchanges the window's bytes with the code's, so a second call undoes the first. */
static void exchange(struct code *code, struct window *window)
{
    struct area *area = code_area(code, window->start);
    uint8_t *place = area->bytes + (window->start - area->address);
    uint8_t old[WINDOW_MAX];

    memcpy(old, place, size_of(window));
    memcpy(place, window->bytes, size_of(window));
    memcpy(window->bytes, old, size_of(window));
}

static bool is_clean_around(const struct code *code, const struct window *window)
{
    const struct area *area = code_area(code, window->start);
    size_t from = window->start - area->address;
    size_t to = window->end - area->address + SCAN_SEAM_BYTES;

    from = from < SCAN_SEAM_BYTES ? 0 : from - SCAN_SEAM_BYTES;
    return bytes_are_clean(area->bytes + from, (to < area->size ? to : area->size) - from);
}

/* Writes the windows, unless a sequence would then touch one of them. */
static bool apply(struct patcher *patcher, struct window *windows, size_t count)
{
    bool clean = !patcher->emitter->spoiled;

    for (size_t i = 0; i < count; i++)
        exchange(patcher->code, &windows[i]);
    for (size_t i = 0; i < count; i++)
        clean &= is_clean_around(patcher->code, &windows[i]);
    for (size_t i = 0; i < count; i++) {
        if (clean)
            code_mark_range(patcher->code, windows[i].start, size_of(&windows[i]), MARK_PATCHED);
        else
            exchange(patcher->code, &windows[i]);
    }
    if (clean)
        emit_keep(patcher->emitter);
    return clean;
}

/* The reached instruction that has a byte at `address`. */
static bool instruction_over(const struct code *code, uint64_t address, struct instruction *found)
{
    for (uint64_t back = 0; back < ZYDIS_MAX_INSTRUCTION_LENGTH; back++) {
        unsigned marks = code_marks(code, address - back);
        if (marks & MARK_PATCHED || !(marks & (MARK_START | MARK_BODY)))
            return false;
        if (marks & MARK_START)
            return instruction_at(code, address - back, found) && instruction_end(found) > address;
    }
    return false;
}

static bool overlaps_another(const struct code *code, const struct instruction *instruction)
{
    return code_marks(code, instruction->address) & MARK_BODY ||
           code_marks_within(code, instruction->address + 1, instruction_end(instruction)) &
               (MARK_START | MARK_BRANCH);
}

static bool may_change(const struct code *code, const struct instruction *instruction)
{
    return !overlaps_another(code, instruction) && relocate_is_possible(instruction) &&
           !(code_marks_within(code, instruction->address, instruction_end(instruction)) &
             (MARK_DATA | MARK_PATCHED));
}

/* A call keeps its return address, which unwinders look up; so it shares no window. */
static bool may_share(const struct code *code, const struct instruction *instruction)
{
    return may_change(code, instruction) && !instruction_is(instruction, ZYDIS_MNEMONIC_CALL);
}

static bool grow_forward(const struct code *code, struct window *window, size_t size)
{
    struct instruction next;

    while (size_of(window) < size) {
        if ((code_marks(code, window->end) & (MARK_START | MARK_TARGET)) != MARK_START ||
            code_area(code, window->end) != code_area(code, window->start) ||
            !instruction_at(code, window->end, &next) || !may_share(code, &next))
            return false;
        window->end = instruction_end(&next);
    }
    return true;
}

static bool grow(const struct code *code, struct window *window, size_t size)
{
    struct instruction before;

    while (!grow_forward(code, window, size)) {
        if (code_marks(code, window->start) & MARK_TARGET ||
            code_area(code, window->start - 1) != code_area(code, window->start) ||
            !instruction_over(code, window->start - 1, &before) || !may_share(code, &before))
            return false;
        window->start = before.address;
    }
    return true;
}

/* Gives the trampoline's address. */
static uint64_t emit_trampoline(struct patcher *patcher, const struct window *window)
{
    uint64_t address = emit_here(patcher->emitter);
    struct instruction instruction;
    bool returns = true;

    for (uint64_t at = window->start;
         at < window->end && instruction_at(patcher->code, at, &instruction);
         at = instruction_end(&instruction)) {
        if (at != window->start)
            emit_resume(patcher->emitter, at, emit_here(patcher->emitter), true);
        if (instruction_is(&instruction, ZYDIS_MNEMONIC_CALL) && size_of(window) < JUMP_BYTES)
            push_return_address(patcher->emitter, &instruction);
        relocate(patcher->emitter, &instruction);
        returns = instruction_falls_through(&instruction) &&
                  !instruction_is(&instruction, ZYDIS_MNEMONIC_CALL);
    }
    if (returns)
        emit_jump(patcher->emitter, window->end);
    return address;
}

static void put_branch(struct patcher *patcher, struct window *window, size_t offset,
                       enum opcode opcode, uint64_t goal)
{
    window->bytes[offset] = opcode;
    if (!store_distance(window->bytes + offset + 1, window->start + offset + JUMP_BYTES, goal))
        patcher->emitter->spoiled = true;
}

static struct window window_of(const struct instruction *instruction)
{
    return (struct window){.start = instruction->address, .end = instruction_end(instruction)};
}

/* ADD, OR, ADC, SBB, AND, SUB, XOR and CMP each have a bit that exchanges ModRM's two fields. */
static bool try_swap(struct patcher *patcher, const struct instruction *instruction)
{
    const uint8_t *bytes = instruction->bytes;
    struct window window = window_of(instruction);

    if (size_of(&window) != 2 || bytes[0] & 0xc4 || bytes[1] < 0xc0)
        return false;
    window.bytes[0] = bytes[0] ^ 2;
    window.bytes[1] = 0xc0 | (bytes[1] & 7) << 3 | (bytes[1] >> 3 & 7);
    emit_begin(patcher->emitter, 0);
    return apply(patcher, &window, 1);
}

static bool detour(struct patcher *patcher, struct window window, bool is_call)
{
    patcher->had_room = true;
    for (unsigned attempt = 0; attempt < EMIT_ATTEMPTS; attempt++) {
        emit_begin(patcher->emitter, attempt);
        uint64_t trampoline = emit_trampoline(patcher, &window);
        memset(window.bytes, is_call ? OPCODE_NOP : OPCODE_INT3, sizeof(window.bytes));
        put_branch(patcher, &window, is_call ? size_of(&window) - JUMP_BYTES : 0,
                   is_call ? OPCODE_CALL : OPCODE_JMP, trampoline);
        for (uint64_t at = window.start + 1; is_call && at + JUMP_BYTES <= window.end; at++)
            emit_resume(patcher->emitter, at, window.start, false);
        if (apply(patcher, &window, 1))
            return true;
    }
    return false;
}

static bool try_detour_alone(struct patcher *patcher, const struct instruction *instruction)
{
    return instruction->decoded.length >= JUMP_BYTES &&
           detour(patcher, window_of(instruction),
                  instruction_is(instruction, ZYDIS_MNEMONIC_CALL));
}

static bool try_detour_with_neighbours(struct patcher *patcher,
                                       const struct instruction *instruction)
{
    struct window window = window_of(instruction);

    return size_of(&window) < JUMP_BYTES && may_share(patcher->code, instruction) &&
           grow(patcher->code, &window, JUMP_BYTES) && detour(patcher, window, false);
}

/* Filler that follows an instruction which never falls through, and that nothing leads to. */
static bool find_filler(const struct code *code, const struct instruction *last,
                        struct window *island)
{
    struct instruction filler;

    *island = (struct window){.start = instruction_end(last), .end = instruction_end(last)};
    while (size_of(island) < JUMP_BYTES) {
        if (code_area(code, island->end) != code_area(code, last->address) ||
            !instruction_skim(code, island->end, &filler) || !instruction_is_filler(&filler))
            return false;
        island->end = instruction_end(&filler);
    }
    return !(code_marks_within(code, island->start, island->end) & ~MARK_END);
}

static bool hop(struct patcher *patcher, struct window site, struct window island, bool evicts)
{
    size_t offset = evicts ? JUMP_BYTES : 0;
    int64_t distance = (int64_t)(island.start + offset - (site.start + HOP_BYTES));

    if (distance != (int8_t)distance || (island.start < site.end && site.start < island.end))
        return false;
    patcher->had_room = true;
    for (unsigned attempt = 0; attempt < EMIT_ATTEMPTS; attempt++) {
        memset(site.bytes, OPCODE_INT3, sizeof(site.bytes));
        memset(island.bytes, OPCODE_INT3, sizeof(island.bytes));
        site.bytes[0] = OPCODE_JMP_SHORT;
        site.bytes[1] = (uint8_t)distance;
        emit_begin(patcher->emitter, attempt);
        put_branch(patcher, &island, offset, OPCODE_JMP, emit_trampoline(patcher, &site));
        emit_resume(patcher->emitter, island.start + offset, site.start, false);
        if (evicts)
            put_branch(patcher, &island, 0, OPCODE_JMP, emit_trampoline(patcher, &island));
        if (apply(patcher, (struct window[]){site, island}, 2))
            return true;
    }
    return false;
}

static bool try_hop(struct patcher *patcher, const struct instruction *instruction, bool evicts)
{
    const struct code *code = patcher->code;
    struct window site = window_of(instruction);
    struct instruction near;

    if (size_of(&site) < HOP_BYTES || size_of(&site) >= JUMP_BYTES)
        return false;
    for (int offset = INT8_MIN - ZYDIS_MAX_INSTRUCTION_LENGTH; offset <= INT8_MAX; offset++) {
        uint64_t at = site.start + offset;
        if ((code_marks(code, at) & (MARK_START | MARK_PATCHED)) != MARK_START ||
            !instruction_at(code, at, &near))
            continue;
        struct window island = window_of(&near);
        bool found = evicts
                         ? may_share(code, &near) && grow_forward(code, &island, 2 * JUMP_BYTES)
                         : !instruction_falls_through(&near) && find_filler(code, &near, &island);
        if (found && hop(patcher, site, island, evicts))
            return true;
    }
    return false;
}

static bool try_hop_to_filler(struct patcher *patcher, const struct instruction *instruction)
{
    return try_hop(patcher, instruction, false);
}

static bool try_hop_by_eviction(struct patcher *patcher, const struct instruction *instruction)
{
    return try_hop(patcher, instruction, true);
}

/* Whether an instruction that is reached has its opcode here, after any prefixes. */
static bool is_deliberate(const struct code *code, uint64_t address)
{
    struct instruction instruction;

    for (uint64_t back = 0; back < ZYDIS_MAX_INSTRUCTION_LENGTH; back++)
        if (code_marks(code, address - back) & MARK_START &&
            instruction_skim(code, address - back, &instruction) &&
            instruction.decoded.raw.prefix_count == back)
            return true;
    return false;
}

enum outcome patch_judge(const struct code *code, uint64_t address)
{
    enum outcome outcome = OUTCOME_UNREACHED;
    struct instruction instruction;

    if (binary_in_data_section(code->binary, address) || !binary_at(code->binary, address).size)
        return OUTCOME_NOT_CODE;
    if (is_deliberate(code, address))
        return OUTCOME_DELIBERATE;
    for (uint64_t at = address; at < address + SCAN_SEQUENCE_BYTES; at++) {
        if (code_marks(code, at) & MARK_DATA)
            outcome = OUTCOME_DATA;
        else if (!instruction_over(code, at, &instruction))
            continue;
        else if (may_change(code, &instruction))
            return OUTCOME_REMOVED;
        else
            outcome = overlaps_another(code, &instruction) ? OUTCOME_OVERLAP : OUTCOME_NO_ENCODING;
    }
    return outcome;
}

enum outcome patch_remove(struct code *code, struct emitter *emitter, uint64_t address)
{
    static bool (*const tactics[])(struct patcher *, const struct instruction *) = {
        try_swap,          try_detour_alone,    try_detour_with_neighbours,
        try_hop_to_filler, try_hop_by_eviction,
    };
    struct patcher patcher = {.code = code, .emitter = emitter};
    struct instruction instruction;

    for (size_t i = 0; i < sizeof(tactics) / sizeof(*tactics); i++) {
        for (uint64_t at = address; at < address + SCAN_SEQUENCE_BYTES; at++) {
            if (!instruction_over(code, at, &instruction))
                continue;
            if (may_change(code, &instruction) && tactics[i](&patcher, &instruction))
                return OUTCOME_REMOVED;
            at = instruction_end(&instruction) - 1;
        }
    }
    return patcher.had_room ? OUTCOME_NO_ENCODING : OUTCOME_NO_ROOM;
}
