/* One decoded instruction, and the questions that the rewriter asks of it. */
#pragma once

#include <Zydis/Zydis.h>

#include "code.h"

struct instruction {
    uint64_t address;
    const uint8_t *bytes;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* False if the bytes are no instruction. */
bool instruction_decode(struct span bytes, uint64_t address, struct instruction *instruction);
bool instruction_at(const struct code *code, uint64_t address, struct instruction *instruction);

/* Quicker: fills in the mnemonic, the length and the raw fields, but no operands. */
bool instruction_skim_bytes(struct span bytes, uint64_t address, struct instruction *instruction);
bool instruction_skim(const struct code *code, uint64_t address, struct instruction *instruction);

static inline uint64_t instruction_end(const struct instruction *instruction)
{
    return instruction->address + instruction->decoded.length;
}

static inline bool instruction_is(const struct instruction *instruction, ZydisMnemonic mnemonic)
{
    return instruction->decoded.mnemonic == mnemonic;
}

/* A jump or call whose goal is an offset in the instruction. */
static inline bool instruction_is_direct(const struct instruction *instruction)
{
    return instruction->decoded.raw.imm[0].is_relative;
}

static inline bool instruction_is_rip_relative(const struct instruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &instruction->decoded.raw;

    return raw->modrm.offset && raw->modrm.mod == 0 && raw->modrm.rm == 5 && raw->disp.size == 32;
}

/* The address that a direct branch or a RIP-relative operand means. */
static inline uint64_t instruction_goal(const struct instruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &instruction->decoded.raw;

    return instruction_end(instruction) +
           (instruction_is_direct(instruction) ? raw->imm[0].value.s : raw->disp.value);
}

static inline ZydisRegister whole_register(ZydisRegister part)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

bool instruction_falls_through(const struct instruction *instruction);

/* What assemblers and linkers fill gaps with. */
static inline bool instruction_is_filler(const struct instruction *instruction)
{
    return instruction_is(instruction, ZYDIS_MNEMONIC_NOP) ||
           instruction_is(instruction, ZYDIS_MNEMONIC_INT3);
}
