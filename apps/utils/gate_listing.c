#include "gate_listing.h"

#include <stdio.h>

#include <Zydis/Zydis.h>

/* The kernel writes 0 for a token, and for the half above a PKRU. No address is so small. */
static bool loads_token(const ZydisDecodedInstruction *instruction)
{
    return instruction->raw.imm[0].size == 64 && instruction->raw.imm[0].value.u <= UINT32_MAX;
}

void print_gate_page(const uint8_t *page, uintptr_t address)
{
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecodedInstruction instruction;
    ZydisFormatter formatter;
    ZydisDecoder decoder;
    char text[96];

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              (ZyanUPointer)ZYDIS_PADDING_DISABLED);
    for (size_t at = 0; at < PAGE_BYTES; at += instruction.length) {
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, page + at, PAGE_BYTES - at, &instruction,
                                                 operands)) ||
            instruction.mnemonic == ZYDIS_MNEMONIC_INT3)
            return;
        if (loads_token(&instruction) && instruction.raw.imm[0].value.u)
            snprintf(text, sizeof(text), "movabs $<tail>:0x%08x, %%%s",
                     (unsigned)instruction.raw.imm[0].value.u,
                     ZydisRegisterGetString(operands[0].reg.value));
        else if (loads_token(&instruction))
            snprintf(text, sizeof(text), "movabs $<token>, %%%s",
                     ZydisRegisterGetString(operands[0].reg.value));
        else
            ZydisFormatterFormatInstruction(&formatter, &instruction, operands,
                                            instruction.operand_count_visible, text, sizeof(text),
                                            address + at, NULL);
        printf("  0x%lx  %s\n", (unsigned long)(address + at), text);
    }
}
