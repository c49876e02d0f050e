#include "gate_listing.h"

#include <stdio.h>

#include <Zydis/Zydis.h>

#define FILLER 0xcc /* INT3, in all of a page that holds no code */

/* The kernel writes 0 for a token, and for the half above a PKRU. No address is so small. */
static bool loads_token(const ZydisDecodedInstruction *instruction)
{
    return instruction->raw.imm[0].size == 64 && instruction->raw.imm[0].value.u <= UINT32_MAX;
}

static void print_from(const uint8_t *page, uintptr_t address, size_t start)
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
    for (size_t at = start; at < PAGE_BYTES; at += instruction.length) {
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

void print_gate_page(const uint8_t *page, uintptr_t address)
{
    print_from(page, address, 0);
}

void print_gate_page_end(const uint8_t *page, uintptr_t address)
{
    size_t start = PAGE_BYTES / 2;

    while (start < PAGE_BYTES && page[start] == FILLER)
        start++;
    print_from(page, address, start);
}
