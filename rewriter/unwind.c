/* The formats are the Linux Standard Base's "Exception Frames", and gcc's call-site tables. */
#include "unwind.h"

enum {
    DW_EH_PE_absptr = 0x00,
    DW_EH_PE_uleb128 = 0x01,
    DW_EH_PE_udata2 = 0x02,
    DW_EH_PE_udata4 = 0x03,
    DW_EH_PE_udata8 = 0x04,
    DW_EH_PE_signed = 0x08,
    DW_EH_PE_format = 0x0f,
    DW_EH_PE_pcrel = 0x10,
    DW_EH_PE_base = 0x70,
    DW_EH_PE_omit = 0xff,
};

/* Reading past the end gives zeros and sets `failed`. */
struct reader {
    struct span bytes;
    uint64_t address; /* of the first byte */
    size_t at;
    bool failed;
};

struct cie {
    bool has_augmentation;
    bool is_signal_frame;
    unsigned address_encoding;
    unsigned lsda_encoding;
};

static struct reader reader_at(const struct binary *binary, uint64_t address)
{
    return (struct reader){.bytes = binary_at(binary, address), .address = address};
}

static uint64_t read_fixed(struct reader *reader, size_t size, bool is_signed)
{
    uint64_t value = 0;
    uint64_t sign = is_signed ? 1UL << (8 * size - 1) : 0;

    reader->failed |= !span_read(reader->bytes, reader->at, &value, size);
    reader->at += size;
    return (value ^ sign) - sign;
}

static unsigned read_byte(struct reader *reader)
{
    return read_fixed(reader, 1, false);
}

static uint64_t read_leb128(struct reader *reader, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = read_byte(reader);
        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && byte & 0x40 ? value | UINT64_MAX << shift << 7 : value;
    }
    reader->failed = true;
    return 0;
}

static uint64_t read_encoded(struct reader *reader, unsigned encoding)
{
    static const uint8_t sizes[8] = {
        [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8};
    uint64_t here = reader->address + reader->at;
    unsigned format = encoding & DW_EH_PE_format & ~DW_EH_PE_signed;
    unsigned base = encoding & DW_EH_PE_base;
    uint64_t value = 0;

    if (format == DW_EH_PE_uleb128)
        value = read_leb128(reader, encoding & DW_EH_PE_signed);
    else if (sizes[format])
        value = read_fixed(reader, sizes[format], encoding & DW_EH_PE_signed);
    else
        reader->failed = true;
    reader->failed |= base && base != DW_EH_PE_pcrel;
    return value && base ? here + value : value;
}

/* `reader` is at the CIE's length. */
static bool read_cie(struct reader reader, struct cie *cie)
{
    char letters[8] = "";

    *cie = (struct cie){.lsda_encoding = DW_EH_PE_omit};
    reader.at += 8;
    unsigned version = read_byte(&reader);
    for (size_t i = 0; (letters[i] = (char)read_byte(&reader)) != '\0'; i++)
        if (i == sizeof(letters) - 1)
            return false;
    read_leb128(&reader, false);             /* code alignment */
    read_leb128(&reader, true);              /* data alignment */
    read_encoded(&reader, DW_EH_PE_uleb128); /* the return address's column, below 128 here */
    cie->has_augmentation = letters[0] == 'z';
    for (const char *letter = letters; *letter; letter++) {
        if (*letter == 'z')
            read_leb128(&reader, false);
        else if (*letter == 'R')
            cie->address_encoding = read_byte(&reader);
        else if (*letter == 'L')
            cie->lsda_encoding = read_byte(&reader);
        else if (*letter == 'P')
            read_encoded(&reader, read_byte(&reader));
        else if (*letter == 'S')
            cie->is_signal_frame = true;
        else
            return false;
    }
    return !reader.failed && (version == 1 || version == 3);
}

/* `budget` keeps a file whose functions all share one huge table from taking quadratic time. */
static void find_landing_pads(struct code *code, uint64_t lsda, uint64_t function, size_t *budget)
{
    struct reader reader = reader_at(code->binary, lsda);
    unsigned encoding = read_byte(&reader);
    uint64_t base = encoding == DW_EH_PE_omit ? function : read_encoded(&reader, encoding);

    if (read_byte(&reader) != DW_EH_PE_omit)
        read_leb128(&reader, false); /* where the table of types is */
    encoding = read_byte(&reader);
    uint64_t size = read_leb128(&reader, false);
    for (size_t first = reader.at; !reader.failed && reader.at - first < size && *budget;
         --*budget) {
        read_encoded(&reader, encoding); /* the calls' start */
        read_encoded(&reader, encoding); /* and length */
        uint64_t pad = read_encoded(&reader, encoding);
        read_leb128(&reader, false); /* the action */
        if (pad && !reader.failed)
            code_add_branch(code, base + pad);
    }
}

/* `reader` is just after the FDE's pointer to its CIE. */
static void read_fde(struct code *code, struct reader reader, const struct cie *cie, size_t *budget)
{
    uint64_t start = read_encoded(&reader, cie->address_encoding);
    uint64_t size = read_encoded(&reader, cie->address_encoding & DW_EH_PE_format);
    uint64_t lsda = 0;

    if (cie->has_augmentation && cie->lsda_encoding != DW_EH_PE_omit) {
        read_leb128(&reader, false);
        lsda = read_encoded(&reader, cie->lsda_encoding);
    }
    /* A signal frame's entry may start a byte early, in the middle of an instruction. */
    if (reader.failed || cie->is_signal_frame || size == 0)
        return;
    code_add_function(code, start, size);
    if (lsda)
        find_landing_pads(code, lsda, start, budget);
}

static struct reader find_frames(const struct binary *binary)
{
    Elf64_Shdr section;

    if (binary_find_section(binary, ".eh_frame", &section))
        return (struct reader){.bytes = binary_section_bytes(binary, &section),
                               .address = section.sh_addr};
    for (size_t i = 0; i < binary->segment_count; i++) {
        Elf64_Phdr segment = binary_segment(binary, i);
        if (segment.p_type != PT_GNU_EH_FRAME)
            continue;
        struct reader header = reader_at(binary, segment.p_vaddr);
        unsigned encoding = read_fixed(&header, 4, false) >> 8 & 0xff;
        uint64_t frames = read_encoded(&header, encoding);
        if (!header.failed)
            return reader_at(binary, frames);
    }
    return (struct reader){0};
}

void unwind_find_functions(struct code *code)
{
    struct reader reader = find_frames(code->binary);
    size_t budget = code->binary->file.size;
    uint64_t length;

    while ((length = read_fixed(&reader, 4, false)) != 0) {
        size_t body = reader.at;
        uint64_t back = read_fixed(&reader, 4, false);
        struct reader at_cie = reader;
        struct cie cie;

        at_cie.at = body - back;
        if (back && back <= body && read_cie(at_cie, &cie))
            read_fde(code, reader, &cie, &budget);
        reader.at = body + length;
    }
}
