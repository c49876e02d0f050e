#include "sweep.h"

#include <err.h>

#include <chcore/uses.h>

#include "classify.h"

static void note_symbol(void *context, const struct symbol *symbol)
{
    if (symbol->type == STT_OBJECT)
        code_mark_range(context, symbol->address, symbol->size, MARK_DATA);
    else
        code_mark(context, symbol->address, symbol->type == STT_FUNC ? MARK_BRANCH : MARK_TARGET);
}

static void note_pointers(struct code *code, struct span relocations)
{
    Elf64_Rela entry;

    for (size_t at = 0; span_read(relocations, at, &entry, sizeof(entry)); at += sizeof(entry))
        if (ELF64_R_TYPE(entry.r_info) == R_X86_64_RELATIVE)
            code_mark(code, entry.r_addend, MARK_TARGET);
}

static void note_instruction(struct code *code, const struct instruction *instruction)
{
    code_mark(code, instruction->address, MARK_START);
    code_mark_range(code, instruction->address + 1, instruction->decoded.length - 1, MARK_BODY);
    if (instruction_is_direct(instruction))
        code_mark(code, instruction_goal(instruction), MARK_BRANCH);
    else if (instruction_is_rip_relative(instruction))
        code_mark(code, instruction_goal(instruction),
                  instruction_is(instruction, ZYDIS_MNEMONIC_LEA) ? MARK_TARGET : MARK_DATA);
}

static uint32_t sweep(struct code *code, const Elf64_Shdr *section, bool counts)
{
    struct span bytes = binary_section_bytes(code->binary, section);
    struct instruction instruction;
    uint32_t uses = 0;

    for (size_t at = 0; at < section->sh_size; at += instruction.decoded.length) {
        if (!instruction_decode(span_part(bytes, at, bytes.size - at), section->sh_addr + at,
                                &instruction)) {
            code_mark(code, section->sh_addr + at, MARK_DATA);
            return USES_EVERYTHING;
        }
        note_instruction(code, &instruction);
        if (counts)
            uses |= instruction_uses(&instruction);
    }
    return uses;
}

static uint64_t first_doubt(const struct code *code)
{
    for (size_t i = 0; i < code->areas.count; i++) {
        const struct area *area = &code->areas.items[i];
        for (size_t at = 0; at < area->size; at++) {
            unsigned marks = area->marks[at];
            if (marks & MARK_DATA || (marks & MARK_BRANCH && !(marks & MARK_START)) ||
                (marks & MARK_TARGET && marks & MARK_BODY))
                return area->address + at;
        }
    }
    return 0;
}

uint32_t program_uses(const struct binary *binary, uint64_t *doubt)
{
    Elf64_Shdr guarded;
    struct code code;
    uint32_t uses = 0;

    if (!code_load(&code, binary) || !code_prepare_marks(&code))
        errx(2, "out of memory");
    bool has_guarded = binary_find_section(binary, USES_GUARDED_SECTION, &guarded);
    binary_each_symbol(binary, note_symbol, &code);
    code_mark(&code, binary->header.e_entry, MARK_BRANCH);
    for (size_t i = 0; i < binary->section_count; i++) {
        Elf64_Shdr section = binary_section(binary, i);
        if (section.sh_flags & SHF_EXECINSTR)
            uses |= sweep(&code, &section, !has_guarded || section.sh_offset != guarded.sh_offset);
        else if (section.sh_type == SHT_RELA && section.sh_flags & SHF_ALLOC)
            note_pointers(&code, binary_section_bytes(binary, &section));
    }
    *doubt = first_doubt(&code);
    if (*doubt || binary_has_mutable_code(binary))
        uses = USES_EVERYTHING;
    code_free(&code);
    return uses;
}
