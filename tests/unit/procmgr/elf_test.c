#include <elf.h>
#include <stdlib.h>

#include <cases.h>

#include "servers/procmgr/elf_file.h"

enum {
    HEADERS,
    CODE,
    DATA,
    DYNAMIC,
    SPARE,
    PROGRAM_HEADERS
};

#define CODE_AT 0x1000
#define DATA_AT 0x2000
#define BSS_BYTES 0x5000

/* The smallest program that has one of everything. A file offset is also an address. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): this is the layout of a file */
struct image {
    Elf64_Ehdr header;
    Elf64_Phdr program[PROGRAM_HEADERS];
    Elf64_Rela relocation;
    struct {
        Elf64_Nhdr header;
        char owner[4];
    } note;
    Elf64_Shdr sections[3];
    Elf64_Sym symbols[3];
    char names[16];
    _Alignas(PAGE_BYTES) uint8_t code[64];
    _Alignas(PAGE_BYTES) Elf64_Dyn dynamic[4];
    uint64_t pointer;
};

#define AT(member) offsetof(struct image, member)
#define IMAGE_BYTES (AT(pointer) + sizeof(uint64_t))

static const struct image good = {
    .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               .e_type = ET_DYN,
               .e_machine = EM_X86_64,
               .e_entry = CODE_AT,
               .e_phoff = AT(program),
               .e_phentsize = sizeof(Elf64_Phdr),
               .e_phnum = PROGRAM_HEADERS,
               .e_shoff = AT(sections),
               .e_shentsize = sizeof(Elf64_Shdr),
               .e_shnum = 3},
    .program = {{PT_LOAD, PF_R, 0, 0, 0, AT(sections), AT(sections), PAGE_BYTES},
                {PT_LOAD, PF_R | PF_X, CODE_AT, CODE_AT, 0, 64, 64, PAGE_BYTES},
                {PT_LOAD, PF_R | PF_W, DATA_AT, DATA_AT, 0, IMAGE_BYTES - DATA_AT, BSS_BYTES,
                 PAGE_BYTES},
                {PT_DYNAMIC, PF_R, DATA_AT, DATA_AT, 0, sizeof(good.dynamic), sizeof(good.dynamic),
                 8},
                {PT_NOTE, PF_R, AT(note), AT(note), 0, sizeof(good.note), sizeof(good.note), 4}},
    .relocation = {AT(pointer), R_X86_64_RELATIVE, CODE_AT},
    .note = {{4, 0, NT_GNU_BUILD_ID}, "GNU"},
    .sections = {[1] = {.sh_type = SHT_SYMTAB,
                        .sh_flags = SHF_ALLOC, /* the symbols name this as their section */
                        .sh_offset = AT(symbols),
                        .sh_size = sizeof(good.symbols),
                        .sh_link = 2},
                 [2] = {.sh_type = SHT_STRTAB,
                        .sh_offset = AT(names),
                        .sh_size = sizeof(good.names)}},
    .symbols =
        {[1] = {1, STT_NOTYPE, 0, 1, CODE_AT, 0}, [2] = {8, STT_FUNC, 0, 1, CODE_AT + 16, 16}},
    .names = "\0_start\0ma\033n",
    .dynamic = {{DT_RELA, {AT(relocation)}}, {DT_RELASZ, {sizeof(Elf64_Rela)}}},
};

/* An exact, misaligned copy, so that the sanitizers see any read past the end or by a cast. */
static struct span file_of(const struct image *image, size_t size)
{
    uint8_t *bytes = malloc(size + 1);

    memcpy(bytes + 1, image, size);
    return (struct span){bytes + 1, size};
}

static void file_free(struct span file)
{
    free((void *)(file.bytes - 1));
}

static bool is_refused(const struct image *image, size_t size, const char *words)
{
    struct span file = file_of(image, size);
    struct elf_program program;
    bool refused = !elf_check(file, &program) && strstr(program.reason, words);

    file_free(file);
    return refused;
}

#define CHECK_REFUSED(field, value, words)                       \
    ({                                                           \
        struct image image = good;                               \
        image.field = (value);                                   \
        CHECK(is_refused(&image, IMAGE_BYTES, words) && #field); \
    })

TEST(accepts_a_static_pie)
{
    struct span file = file_of(&good, IMAGE_BYTES);
    struct elf_program program;

    CHECK(elf_check(file, &program));
    CHECK_EQ(program.entry, CODE_AT);
    CHECK_EQ(program.segment_count, 3);
    CHECK(program.segments[CODE].executable && !program.segments[CODE].writable);
    CHECK(program.segments[DATA].writable && !program.segments[DATA].executable);
    CHECK_EQ(program.segments[DATA].memory_size, BSS_BYTES);
    file_free(file);
}

TEST(refuses_every_truncation)
{
    for (size_t size = 0; size < IMAGE_BYTES; size++)
        CHECK(is_refused(&good, size, size < SELFMAG ? "not an ELF" : "truncated"));
}

TEST(refuses_foreign_files)
{
    CHECK_REFUSED(header.e_ident[1], 'X', "not an ELF");
    CHECK_REFUSED(header.e_ident[EI_CLASS], ELFCLASS32, "another machine");
    CHECK_REFUSED(header.e_machine, EM_AARCH64, "another machine");
    CHECK_REFUSED(header.e_type, ET_REL, "not a linked program");
    CHECK_REFUSED(header.e_type, ET_EXEC, "fixed address");
    CHECK_REFUSED(program[SPARE].p_type, PT_INTERP, "Linux");
    CHECK_REFUSED(note.header.n_type, NT_GNU_ABI_TAG, "Linux");
    CHECK_REFUSED(dynamic[2].d_tag, DT_NEEDED, "shared library");
}

TEST(refuses_bad_segments)
{
    CHECK_REFUSED(header.e_phoff, UINT64_MAX - 8, "truncated");
    CHECK_REFUSED(header.e_phentsize, 8, "wrong size");
    CHECK_REFUSED(header.e_phnum, 0, "does not begin");
    CHECK_REFUSED(program[CODE].p_flags, PF_R | PF_W | PF_X, "writable code");
    CHECK_REFUSED(program[CODE].p_memsz, 128, "does not hold");
    CHECK_REFUSED(program[CODE].p_offset, CODE_AT + 1, "not aligned");
    CHECK_REFUSED(program[CODE].p_offset, UINT64_MAX - PAGE_BYTES + 1, "truncated");
    CHECK_REFUSED(program[HEADERS].p_memsz, PAGE_BYTES + 1, "overlap");
    CHECK_REFUSED(program[HEADERS].p_vaddr, PAGE_BYTES / 2, "not aligned");
    CHECK_REFUSED(program[DATA].p_vaddr, CODE_AT, "overlap");

    struct image shared_page = good;
    shared_page.program[DATA].p_vaddr = shared_page.program[DATA].p_offset = CODE_AT + 64;
    CHECK(is_refused(&shared_page, IMAGE_BYTES, "overlaps a page"));

    CHECK_REFUSED(program[DATA].p_memsz, 8, "impossible size");
    CHECK_REFUSED(program[DATA].p_memsz, UINT64_MAX - PAGE_BYTES, "impossible size");
    CHECK_REFUSED(program[DATA].p_memsz, INT64_MAX, "ends beyond");
    CHECK_REFUSED(program[DATA].p_vaddr, ELF_IMAGE_LIMIT - PAGE_BYTES, "ends beyond");
    CHECK_REFUSED(header.e_entry, DATA_AT, "outside its code");
    CHECK_REFUSED(header.e_entry, CODE_AT + 64, "outside its code");
}

TEST(refuses_bad_relocations)
{
    CHECK_REFUSED(relocation.r_info, R_X86_64_IRELATIVE, "type 37");
    CHECK_REFUSED(relocation.r_offset, CODE_AT, "outside its writable data");
    CHECK_REFUSED(relocation.r_offset, DATA_AT + BSS_BYTES - 7, "outside its writable data");
    CHECK_REFUSED(dynamic[0].d_un.d_ptr, DATA_AT + PAGE_BYTES, "table is damaged");
    CHECK_REFUSED(dynamic[1].d_tag, DT_PLTRELSZ, "only plain RELATIVE");
    CHECK_REFUSED(program[DYNAMIC].p_vaddr, UINT64_MAX, "dynamic section");
}

TEST(names_addresses)
{
    struct span file = file_of(&good, IMAGE_BYTES);
    char text[32] = "";

    CHECK(elf_symbolize(file, CODE_AT + 3, text, sizeof(text)));
    CHECK_STR(text, "_start+0x3");
    CHECK(elf_symbolize(file, CODE_AT + 31, text, sizeof(text)));
    CHECK_STR(text, "ma?n+0xf");
    CHECK(!elf_symbolize(file, CODE_AT + 32, text, sizeof(text)));
    CHECK(!elf_symbolize(file, CODE_AT - 1, text, sizeof(text)));
    file_free(file);
}

static void damage(struct image *image, unsigned *seed)
{
    static const uint64_t edges[] = {0,           1,
                                     PAGE_BYTES,  DATA_AT,
                                     IMAGE_BYTES, ELF_IMAGE_LIMIT,
                                     UINT32_MAX,  INT64_MAX,
                                     UINT64_MAX,  UINT64_MAX - PAGE_BYTES + 1};
    size_t at = rand_r(seed) % 8 ? rand_r(seed) % (AT(names) + sizeof(image->names))
                                 : DATA_AT + rand_r(seed) % sizeof(image->dynamic);

    if (rand_r(seed) % 2)
        ((uint8_t *)image)[at] = (uint8_t)rand_r(seed);
    else
        memcpy((uint8_t *)image + (at & ~7UL), &edges[rand_r(seed) % (sizeof(edges) / 8)], 8);
}

/* What the loader relies on. */
static void check_promises(struct span file, const struct elf_program *program)
{
    uint64_t free_from = 0;
    bool entered = false;

    for (size_t i = 0; i < program->segment_count; i++) {
        const struct elf_segment *s = &program->segments[i];
        CHECK(page_floor(s->address) >= free_from && s->file_size <= s->memory_size);
        CHECK(s->address < ELF_IMAGE_LIMIT && s->memory_size <= ELF_IMAGE_LIMIT - s->address);
        CHECK(!s->file_size || (s->offset >= s->address % PAGE_BYTES && s->offset < file.size &&
                                s->file_size <= file.size - s->offset));
        CHECK(!(s->writable && s->executable));
        entered |= s->executable && program->entry - s->address < s->file_size;
        free_from = s->address + s->memory_size;
    }
    CHECK(entered);
}

TEST(fuzz)
{
    enum {
        ROUNDS = 100000
    };
    unsigned seed = 1;
    unsigned accepted = 0;

    for (int round = 0; round < ROUNDS; round++) {
        struct image image = good;
        struct elf_program program;
        char text[16];

        for (int n = rand_r(&seed) % 6; n >= 0; n--)
            damage(&image, &seed);
        struct span file = file_of(&image, round % 8 ? IMAGE_BYTES : rand_r(&seed) % IMAGE_BYTES);
        if (elf_check(file, &program)) {
            check_promises(file, &program);
            accepted++;
        } else {
            CHECK(program.reason[0]);
        }
        elf_symbolize(file, CODE_AT + rand_r(&seed) % 40, text, sizeof(text));
        file_free(file);
    }
    CHECK(accepted > ROUNDS / 10 && accepted < ROUNDS * 9 / 10);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
