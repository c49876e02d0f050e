#include "instruction.h"

static ZydisDecoder long_mode_decoder(void)
{
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

static struct span bytes_from(const struct code *code, uint64_t address)
{
    const struct area *area = code_area(code, address);

    if (!area)
        return (struct span){0};
    size_t offset = address - area->address;
    return (struct span){area->bytes + offset, area->size - offset};
}

/* Xeon Phi's encodings are no instructions on any CPU that has protection keys. */
static bool is_real(const ZydisDecodedInstruction *decoded)
{
    return decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX &&
           !(decoded->raw.imm[0].is_relative && decoded->encoding);
}

bool instruction_decode(struct span bytes, uint64_t address, struct instruction *instruction)
{
    ZydisDecoder decoder = long_mode_decoder();

    instruction->address = address;
    instruction->bytes = bytes.bytes;
    return bytes.size &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.bytes, bytes.size,
                                               &instruction->decoded, instruction->operands)) &&
           is_real(&instruction->decoded);
}

bool instruction_at(const struct code *code, uint64_t address, struct instruction *instruction)
{
    return instruction_decode(bytes_from(code, address), address, instruction);
}

bool instruction_skim_bytes(struct span bytes, uint64_t address, struct instruction *instruction)
{
    ZydisDecoder decoder = long_mode_decoder();

    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    instruction->address = address;
    instruction->bytes = bytes.bytes;
    return bytes.size &&
           ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes.bytes, bytes.size,
                                                      &instruction->decoded)) &&
           is_real(&instruction->decoded);
}

bool instruction_skim(const struct code *code, uint64_t address, struct instruction *instruction)
{
    return instruction_skim_bytes(bytes_from(code, address), address, instruction);
}

bool instruction_falls_through(const struct instruction *instruction)
{
    switch (instruction->decoded.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_SYSRET:
    case ZYDIS_MNEMONIC_SYSEXIT:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return false;
    default:
        return true;
    }
}
