#include "answer.h"

#include <string.h>

#include "../../elf/binary.h"
#include "../../rewriter/rewrite.h"

#define TOO_MANY "it has too many to rewrite as it is loaded; use `chcore rewrite`"

static const char *first_left(struct obstacle *obstacle, const struct rewrite *result)
{
    const struct site *site = result->sites.items;

    while (site->outcome == OUTCOME_REMOVED)
        site++;
    strlcpy(obstacle->sequence, scan_name(site->kind), sizeof(obstacle->sequence));
    obstacle->address = site->address;
    return outcome_reason(site->outcome);
}

/* A patch that lies across two pages may by chance leave the bytes of one as they were. */
static bool has_resume(const struct rewrite *result, uint64_t page)
{
    for (size_t i = 0; i < result->resumes.count; i++)
        if (result->resumes.items[i].from - page < PAGE_BYTES)
            return true;
    return false;
}

/* Rewriting moves nothing, so a segment has the same offset in both files. */
static bool add_pages(struct rewriter_desk *desk, const Elf64_Phdr *segment, const uint8_t *before,
                      const struct rewrite *result)
{
    const uint8_t *after = result->file;
    uint64_t end = segment->p_vaddr + segment->p_filesz;

    for (uint64_t page = segment->p_vaddr & -BINARY_PAGE; page < end; page += PAGE_BYTES) {
        size_t offset = segment->p_offset + page - segment->p_vaddr;
        size_t size = end - page < PAGE_BYTES ? end - page : PAGE_BYTES;
        if (memcmp(before + offset, after + offset, size) == 0 && !has_resume(result, page))
            continue;
        if (desk->page_count == MAX_TWINS)
            return false;
        struct code_twin *twin = &desk->pages[desk->page_count++];
        memcpy(twin->bytes, after + offset, size);
        twin->notes.page = (uint32_t)(SLOT_IMAGE + page);
    }
    return true;
}

static struct twin_notes *notes_for(struct rewriter_desk *desk, uint64_t address)
{
    for (uint32_t i = 0; i < desk->page_count; i++)
        if (SLOT_IMAGE + address - desk->pages[i].notes.page < PAGE_BYTES)
            return &desk->pages[i].notes;
    return NULL;
}

static bool add_resume(struct rewriter_desk *desk, const struct resume *resume)
{
    struct twin_notes *notes = notes_for(desk, resume->from);

    if (!notes || notes->resume_count == TWIN_RESUMES)
        return false;
    notes->resumes[notes->resume_count++] = (struct twin_resume){
        .placement = resume->into_rewritten ? PLACEMENT_KERNEL : PLACEMENT_USER,
        .from = resume->from % PAGE_BYTES,
        .to = (uint32_t)(SLOT_IMAGE + resume->to),
    };
    return true;
}

static bool add_trampolines(struct rewriter_desk *desk, const Elf64_Phdr *segment,
                            const uint8_t *file)
{
    if (segment->p_filesz > sizeof(desk->trampolines))
        return false;
    desk->trampoline_address = segment->p_vaddr;
    desk->trampoline_bytes = segment->p_filesz;
    memcpy(desk->trampolines, file + segment->p_offset, segment->p_filesz);
    return true;
}

/* Gives NULL, or what is in the way. */
static const char *describe(struct rewriter_desk *desk, const uint8_t *file,
                            const struct rewrite *result)
{
    struct binary before;
    struct binary after;
    const char *problem = binary_open(&before, file, desk->file_bytes);
    bool fits = true;

    if (!problem)
        problem = binary_open(&after, result->file, result->size);
    if (problem)
        return problem;
    for (size_t i = 0; i < after.segment_count && fits; i++) {
        Elf64_Phdr segment = binary_segment(&after, i);
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) || !segment.p_filesz)
            continue;
        fits = i < before.segment_count ? add_pages(desk, &segment, file, result)
                                        : add_trampolines(desk, &segment, result->file);
    }
    for (size_t i = 0; i < result->resumes.count && fits; i++)
        fits = add_resume(desk, &result->resumes.items[i]);
    desk->sequences = (uint32_t)result->sites.count;
    return fits ? NULL : TOO_MANY;
}

void answer_write(struct rewriter_desk *desk, const uint8_t *file)
{
    struct rewrite result;
    const char *problem = rewrite_unchecked(file, desk->file_bytes, &result);

    if (!problem)
        problem =
            result.left ? first_left(&desk->obstacle, &result) : describe(desk, file, &result);
    if (problem)
        strlcpy(desk->obstacle.reason, problem, sizeof(desk->obstacle.reason));
    rewrite_free(&result);
}
