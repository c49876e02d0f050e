#include "elf_file.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define REBUILD "; build it with `tools/chcore cc`"
#define DT_PACKED_RELATIVE 36 /* DT_RELR, which newlib's <elf.h> predates */

__attribute__((format(printf, 2, 3))) static bool refuse(struct elf_program *program,
                                                         const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(program->reason, sizeof(program->reason), format, arguments);
    va_end(arguments);
    return false;
}

static bool open_program(struct binary *binary, struct span file, struct elf_program *program)
{
    const char *problem = binary_open(binary, file.bytes, file.size);

    if (problem && file.size >= 2 && memcmp(file.bytes, "#!", 2) == 0)
        return refuse(program, "%s; run a script with `sh FILE`", problem);
    if (problem)
        return refuse(program, "%s", problem);
    if (binary->header.e_type == ET_EXEC)
        return refuse(program, "linked at a fixed address, as for Linux" REBUILD);
    if (binary->header.e_type != ET_DYN)
        return refuse(program, "an ELF file, but not a linked program");
    return true;
}

/* glibc's start-up files leave this note in every program, static ones too. */
static bool has_linux_note(struct span file, const Elf64_Phdr *notes)
{
    enum {
        MOST_NOTES = 16
    };
    uint64_t align = notes->p_align == 8 ? 8 : 4;
    uint64_t at = 0;
    struct {
        Elf64_Nhdr header;
        char owner[4];
    } note;

    struct span within = span_part(file, notes->p_offset, notes->p_filesz);
    for (int i = 0; i < MOST_NOTES && span_read(within, at, &note, sizeof(note)); i++) {
        if (note.header.n_type == NT_GNU_ABI_TAG && memcmp(note.owner, "GNU", 4) == 0)
            return true;
        at = (at + sizeof(note.header) + note.header.n_namesz + align - 1) & ~(align - 1);
        at = (at + note.header.n_descsz + align - 1) & ~(align - 1);
    }
    return false;
}

/* A pass of its own, because "a Linux program" helps more than the first symptom of being one. */
static bool check_not_linux(const struct binary *binary, struct elf_program *program)
{
    for (size_t i = 0; i < binary->segment_count; i++) {
        Elf64_Phdr entry = binary_segment(binary, i);
        if (entry.p_type == PT_INTERP)
            return refuse(program, "a dynamically linked Linux program" REBUILD);
        if (entry.p_type == PT_NOTE && has_linux_note(binary->file, &entry))
            return refuse(program, "a Linux program" REBUILD);
    }
    return true;
}

static bool add_segment(const Elf64_Phdr *entry, struct elf_program *program)
{
    size_t index = program->segment_count;
    struct elf_segment segment = {
        .address = entry->p_vaddr,
        .memory_size = entry->p_memsz,
        .offset = entry->p_offset,
        .file_size = entry->p_filesz,
        .writable = entry->p_flags & PF_W,
        .executable = entry->p_flags & PF_X,
    };

    if (index == ELF_MAX_SEGMENTS)
        return refuse(program, "it has more than %d segments", ELF_MAX_SEGMENTS);
    if (segment.address > ELF_IMAGE_LIMIT ||
        segment.memory_size > ELF_IMAGE_LIMIT - segment.address)
        return refuse(program, "segment %zu ends beyond the %d MiB that an image may span", index,
                      ELF_IMAGE_LIMIT >> 20);
    if (segment.file_size && (segment.address ^ segment.offset) % PAGE_BYTES)
        return refuse(program, "segment %zu is not aligned to pages", index);
    if (segment.executable && segment.writable)
        return refuse(program, "segment %zu is writable code", index);
    if (segment.executable && segment.file_size != segment.memory_size)
        return refuse(program, "segment %zu is code that the file does not hold", index);
    if (index > 0) {
        const struct elf_segment *last = &program->segments[index - 1];
        if (segment.address < page_ceiling(last->address + last->memory_size))
            return refuse(program, "segment %zu overlaps a page of an earlier one", index);
    }
    program->segments[program->segment_count++] = segment;
    return true;
}

static const struct elf_segment *segment_holding(const struct elf_program *program,
                                                 uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < program->segment_count; i++) {
        const struct elf_segment *segment = &program->segments[i];
        uint64_t into = address - segment->address;
        if (into < segment->memory_size && size <= segment->memory_size - into)
            return segment;
    }
    return NULL;
}

/* The bytes that will be loaded at `address`, which is where the program itself will look. */
static struct span loaded_bytes(const struct binary *binary, uint64_t address, uint64_t size)
{
    return span_part(binary_at(binary, address), 0, size);
}

static bool check_relocations(const struct binary *binary, uint64_t address, uint64_t size,
                              struct elf_program *program)
{
    struct span table = loaded_bytes(binary, address, size);
    Elf64_Rela entry;

    if (size == 0)
        return true;
    if (size % sizeof(entry) || !table.size)
        return refuse(program, "its relocation table is damaged");
    for (uint64_t at = 0; span_read(table, at, &entry, sizeof(entry)); at += sizeof(entry)) {
        unsigned type = ELF64_R_TYPE(entry.r_info);
        if (type == R_X86_64_NONE)
            continue;
        if (type != R_X86_64_RELATIVE)
            return refuse(program, "it has a relocation of type %u; only RELATIVE is supported",
                          type);
        const struct elf_segment *target = segment_holding(program, entry.r_offset, 8);
        if (!target || !target->writable)
            return refuse(program, "it has a relocation at %#lx, outside its writable data",
                          (unsigned long)entry.r_offset);
    }
    return true;
}

static bool check_dynamic(const struct binary *binary, const Elf64_Phdr *dynamic,
                          struct elf_program *program)
{
    uint64_t values[DT_PACKED_RELATIVE + 1] = {0};
    struct span table = loaded_bytes(binary, dynamic->p_vaddr, dynamic->p_filesz);
    Elf64_Dyn entry;

    if (!table.size)
        return refuse(program, "its dynamic section is damaged");
    for (uint64_t at = 0; span_read(table, at, &entry, sizeof(entry)); at += sizeof(entry)) {
        if (entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag == DT_NEEDED)
            return refuse(program, "it needs a shared library" REBUILD);
        if ((uint64_t)entry.d_tag <= DT_PACKED_RELATIVE)
            values[entry.d_tag] = entry.d_un.d_val;
    }
    if (values[DT_RELSZ] || values[DT_PLTRELSZ] || values[DT_PACKED_RELATIVE])
        return refuse(program, "it has PLT (ifunc), REL or packed relocations; only plain RELATIVE "
                               "ones are supported");
    return check_relocations(binary, values[DT_RELA], values[DT_RELASZ], program);
}

bool elf_check(struct span file, struct elf_program *program)
{
    struct binary binary;
    Elf64_Phdr dynamic = {0};

    *program = (struct elf_program){0};
    if (!open_program(&binary, file, program) || !check_not_linux(&binary, program))
        return false;

    for (size_t i = 0; i < binary.segment_count; i++) {
        Elf64_Phdr entry = binary_segment(&binary, i);
        if (entry.p_type == PT_DYNAMIC)
            dynamic = entry;
        if (entry.p_type == PT_LOAD && entry.p_memsz && !add_segment(&entry, program))
            return false;
    }

    const struct elf_segment *first = &program->segments[0];
    if (first->address != 0 || first->offset != 0 || first->file_size < sizeof(Elf64_Ehdr))
        return refuse(program, "its image does not begin with its ELF header" REBUILD);
    const struct elf_segment *code = segment_holding(program, binary.header.e_entry, 1);
    if (!code || !code->executable)
        return refuse(program, "its entry point %#lx is outside its code",
                      (unsigned long)binary.header.e_entry);
    program->entry = binary.header.e_entry;
    return dynamic.p_type != PT_DYNAMIC || check_dynamic(&binary, &dynamic, program);
}
