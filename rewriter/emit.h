/*
 * Writes the trampolines: one new segment of instructions, with no data in it.
 *
 * No forbidden sequence ever enters it. One that would form across two instructions is broken with
 * a NOP; one inside an instruction spoils the attempt, and the caller starts another, which differs
 * in its address, its scratch registers and how it splits constants.
 */
#pragma once

#include "instruction.h"
#include "rewrite.h"

#define EMIT_ATTEMPTS 48
#define JUMP_BYTES 5

enum opcode {
    OPCODE_NOP = 0x90,
    OPCODE_INT3 = 0xcc,
    OPCODE_CALL = 0xe8,
    OPCODE_JMP = 0xe9,
    OPCODE_JMP_SHORT = 0xeb,
};

struct emitter {
    uint64_t address; /* of the segment */
    VECTOR(uint8_t) bytes;
    size_t kept; /* the bytes of finished attempts */
    VECTOR(struct resume) resumes;
    size_t kept_resumes;
    unsigned attempt;
    uint64_t random;
    bool spoiled;
};

/* Drops whatever was not kept, and starts the attempt with that number. */
void emit_begin(struct emitter *emitter, unsigned attempt);
void emit_keep(struct emitter *emitter);

/* Notes a struct resume, which is dropped or kept with the attempt. */
void emit_resume(struct emitter *emitter, uint64_t from, uint64_t to, bool into_rewritten);

static inline uint64_t emit_here(const struct emitter *emitter)
{
    return emitter->address + emitter->bytes.count;
}

/* Repeatable, so that a program is always rewritten the same way. */
uint32_t emit_random(struct emitter *emitter);

/* Each of these adds one instruction. */
void emit_bytes(struct emitter *emitter, const uint8_t *bytes, size_t size);
void emit_request(struct emitter *emitter, const ZydisEncoderRequest *request);
void emit_jump(struct emitter *emitter, uint64_t goal);
/* The 32 bits at `field` become the distance from the instruction's end to `goal`. */
void emit_relative(struct emitter *emitter, const uint8_t *bytes, size_t size, size_t field,
                   uint64_t goal);

bool bytes_are_clean(const uint8_t *bytes, size_t size);

/* Stores `to - from` in 32 bits, or gives false if it does not fit. */
bool store_distance(uint8_t *field, uint64_t from, uint64_t to);
