#include "elf_file.h"

#include <elf.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define REBUILD "; build it with `tools/chcore cc`"
#define TRUNCATED "the file is truncated or damaged: "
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

static bool starts_with(struct elf_file file, const char *magic)
{
    return file.size >= strlen(magic) && memcmp(file.bytes, magic, strlen(magic)) == 0;
}

static bool check_header(struct elf_file file, Elf64_Ehdr *header, struct elf_program *program)
{
    if (file.size == 0)
        return refuse(program, "not an ELF file: it is empty");
    if (starts_with(file, "#!"))
        return refuse(program, "not an ELF file; run a script with `sh FILE`");
    if (!starts_with(file, ELFMAG))
        return refuse(program, "not an ELF file");
    if (!elf_read(file, 0, header, sizeof(*header)))
        return refuse(program, TRUNCATED "it ends inside the ELF header");
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_machine != EM_X86_64)
        return refuse(program, "built for another machine, not for 64-bit x86");
    if (header->e_type == ET_EXEC)
        return refuse(program, "linked at a fixed address, as for Linux" REBUILD);
    if (header->e_type != ET_DYN)
        return refuse(program, "an ELF file, but not a linked program");
    if (header->e_phentsize != sizeof(Elf64_Phdr))
        return refuse(program, "its program headers have the wrong size");
    if (!elf_holds(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)))
        return refuse(program, TRUNCATED "it ends inside the program headers");
    return true;
}

/* check_header has shown that the table lies in the file. */
static Elf64_Phdr program_header(struct elf_file file, const Elf64_Ehdr *header, size_t index)
{
    Elf64_Phdr entry = {0};

    elf_read(file, header->e_phoff + index * sizeof(entry), &entry, sizeof(entry));
    return entry;
}

/* glibc's start-up files leave this note in every program, static ones too. */
static bool has_linux_note(struct elf_file file, const Elf64_Phdr *notes)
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

    if (!elf_holds(file, notes->p_offset, notes->p_filesz))
        return false;
    struct elf_file within = {file.bytes + notes->p_offset, notes->p_filesz};
    for (int i = 0; i < MOST_NOTES && elf_read(within, at, &note, sizeof(note)); i++) {
        if (note.header.n_type == NT_GNU_ABI_TAG && memcmp(note.owner, "GNU", 4) == 0)
            return true;
        at = (at + sizeof(note.header) + note.header.n_namesz + align - 1) & ~(align - 1);
        at = (at + note.header.n_descsz + align - 1) & ~(align - 1);
    }
    return false;
}

/* A pass of its own, because "a Linux program" helps more than the first symptom of being one. */
static bool check_not_linux(struct elf_file file, const Elf64_Ehdr *header,
                            struct elf_program *program)
{
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr entry = program_header(file, header, i);
        if (entry.p_type == PT_INTERP)
            return refuse(program, "a dynamically linked Linux program" REBUILD);
        if (entry.p_type == PT_NOTE && has_linux_note(file, &entry))
            return refuse(program, "a Linux program" REBUILD);
    }
    return true;
}

static bool add_segment(struct elf_file file, const Elf64_Phdr *entry, struct elf_program *program)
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
    if (segment.file_size && !elf_holds(file, segment.offset, segment.file_size))
        return refuse(program, TRUNCATED "it ends inside segment %zu", index);
    if (segment.file_size > segment.memory_size)
        return refuse(program, "segment %zu is larger in the file than in memory", index);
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
static bool loaded_bytes(struct elf_file file, const struct elf_program *program, uint64_t address,
                         uint64_t size, struct elf_file *part)
{
    const struct elf_segment *segment = segment_holding(program, address, size);

    if (!segment || address - segment->address + size > segment->file_size)
        return false;
    *part = (struct elf_file){file.bytes + segment->offset + (address - segment->address), size};
    return true;
}

static bool check_relocations(struct elf_file file, uint64_t address, uint64_t size,
                              struct elf_program *program)
{
    struct elf_file table;
    Elf64_Rela entry;

    if (size == 0)
        return true;
    if (size % sizeof(entry) || !loaded_bytes(file, program, address, size, &table))
        return refuse(program, "its relocation table is damaged");
    for (uint64_t at = 0; elf_read(table, at, &entry, sizeof(entry)); at += sizeof(entry)) {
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

static bool check_dynamic(struct elf_file file, const Elf64_Phdr *dynamic,
                          struct elf_program *program)
{
    uint64_t values[DT_PACKED_RELATIVE + 1] = {0};
    struct elf_file table;
    Elf64_Dyn entry;

    if (!dynamic->p_filesz ||
        !loaded_bytes(file, program, dynamic->p_vaddr, dynamic->p_filesz, &table))
        return refuse(program, "its dynamic section is damaged");
    for (uint64_t at = 0; elf_read(table, at, &entry, sizeof(entry)); at += sizeof(entry)) {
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
    return check_relocations(file, values[DT_RELA], values[DT_RELASZ], program);
}

bool elf_check(struct elf_file file, struct elf_program *program)
{
    Elf64_Ehdr header = {0};
    Elf64_Phdr dynamic = {0};

    *program = (struct elf_program){0};
    if (!check_header(file, &header, program) || !check_not_linux(file, &header, program))
        return false;

    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr entry = program_header(file, &header, i);
        if (entry.p_type == PT_TLS)
            return refuse(program, "it has thread-local variables (__thread), which are not "
                                   "supported; use pthread_key_create");
        if (entry.p_type == PT_DYNAMIC)
            dynamic = entry;
        if (entry.p_type == PT_LOAD && entry.p_memsz && !add_segment(file, &entry, program))
            return false;
    }

    const struct elf_segment *first = &program->segments[0];
    if (first->address != 0 || first->offset != 0 || first->file_size < sizeof(header))
        return refuse(program, "its image does not begin with its ELF header" REBUILD);
    const struct elf_segment *code = segment_holding(program, header.e_entry, 1);
    if (!code || !code->executable)
        return refuse(program, "its entry point %#lx is outside its code",
                      (unsigned long)header.e_entry);
    program->entry = header.e_entry;
    return dynamic.p_type != PT_DYNAMIC || check_dynamic(file, &dynamic, program);
}
