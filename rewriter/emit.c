#include "emit.h"

#include <string.h>

#include "scan.h"

bool bytes_are_clean(const uint8_t *bytes, size_t size)
{
    enum forbidden kind;

    return scan_find(bytes, size, 0, &kind) == size;
}

bool store_distance(uint8_t *field, uint64_t from, uint64_t to)
{
    int32_t distance = (int32_t)(to - from);

    memcpy(field, &distance, sizeof(distance));
    return from + distance == to;
}

static void fill(struct emitter *emitter, uint8_t byte, size_t count)
{
    if (count == 0)
        return;
    if (!vector_reserve(&emitter->bytes, emitter->bytes.count + count)) {
        emitter->spoiled = true;
        return;
    }
    memset(emitter->bytes.items + emitter->bytes.count, byte, count);
    emitter->bytes.count += count;
}

/* Later attempts start further on, to change ever higher bytes of the offsets to and from them. */
static size_t gap_before(unsigned attempt)
{
    if (attempt < EMIT_ATTEMPTS - 16)
        return attempt;
    if (attempt < EMIT_ATTEMPTS - 4)
        return (attempt - (EMIT_ATTEMPTS - 17)) * 0x101UL;
    return (attempt - (EMIT_ATTEMPTS - 5)) * 0x10101UL;
}

void emit_begin(struct emitter *emitter, unsigned attempt)
{
    emitter->bytes.count = emitter->kept;
    emitter->resumes.count = emitter->kept_resumes;
    emitter->attempt = attempt;
    emitter->random = attempt;
    emitter->spoiled = false;
    fill(emitter, OPCODE_INT3, gap_before(attempt));
}

void emit_keep(struct emitter *emitter)
{
    emitter->kept = emitter->bytes.count;
    emitter->kept_resumes = emitter->resumes.count;
}

void emit_resume(struct emitter *emitter, uint64_t from, uint64_t to, bool into_rewritten)
{
    vector_add(&emitter->resumes, (struct resume){from, to, into_rewritten});
}

uint32_t emit_random(struct emitter *emitter)
{
    emitter->random = emitter->random * 6364136223846793005UL + 1442695040888963407UL;
    return emitter->random >> 32;
}

/* Neither NOP nor INT3 is any byte of any sequence. */
static void break_seam(struct emitter *emitter, const uint8_t *bytes, size_t size)
{
    size_t before = emitter->bytes.count < SCAN_SEAM_BYTES ? emitter->bytes.count : SCAN_SEAM_BYTES;
    size_t after = size < SCAN_SEAM_BYTES ? size : SCAN_SEAM_BYTES;
    uint8_t seam[2 * SCAN_SEAM_BYTES];

    if (before == 0)
        return;
    memcpy(seam, emitter->bytes.items + emitter->bytes.count - before, before);
    memcpy(seam + before, bytes, after);
    if (!bytes_are_clean(seam, before + after))
        fill(emitter, OPCODE_NOP, 1);
}

static void append(struct emitter *emitter, const uint8_t *bytes, size_t size)
{
    fill(emitter, 0, size);
    emitter->spoiled |= !bytes_are_clean(bytes, size);
    if (!emitter->spoiled)
        memcpy(emitter->bytes.items + emitter->bytes.count - size, bytes, size);
}

void emit_bytes(struct emitter *emitter, const uint8_t *bytes, size_t size)
{
    break_seam(emitter, bytes, size);
    append(emitter, bytes, size);
}

void emit_relative(struct emitter *emitter, const uint8_t *bytes, size_t size, size_t field,
                   uint64_t goal)
{
    uint8_t copy[ZYDIS_MAX_INSTRUCTION_LENGTH];

    /* The field is never the first byte, and no such opcode is a sequence's second. */
    break_seam(emitter, bytes, size);
    memcpy(copy, bytes, size);
    emitter->spoiled |= !store_distance(copy + field, emit_here(emitter) + size, goal);
    append(emitter, copy, size);
}

void emit_jump(struct emitter *emitter, uint64_t goal)
{
    emit_relative(emitter, (uint8_t[JUMP_BYTES]){OPCODE_JMP}, JUMP_BYTES, 1, goal);
}

void emit_request(struct emitter *emitter, const ZydisEncoderRequest *request)
{
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZyanUSize size = sizeof(bytes);
    struct instruction check;

    if (ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(request, bytes, &size)) &&
        instruction_decode((struct span){bytes, size}, 0, &check) &&
        instruction_is(&check, request->mnemonic) && check.decoded.length == size)
        emit_bytes(emitter, bytes, size);
    else
        emitter->spoiled = true;
}
