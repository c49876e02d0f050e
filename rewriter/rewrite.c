#include "rewrite.h"

#include "flow.h"
#include "output.h"
#include "patch.h"

#define NO_MEMORY "out of memory"

static const struct {
    const char *name;
    const char *reason;
} outcomes[] = {
    [OUTCOME_REMOVED] = {"removed", "removed"},
    [OUTCOME_FOUND] = {"found", "found"},
    [OUTCOME_DELIBERATE] = {"deliberate", "it is a deliberate instruction"},
    [OUTCOME_NOT_CODE] = {"not-code", "it is data that was linked into an executable page"},
    [OUTCOME_DATA] = {"data", "it is data in the code: the program refers to it"},
    [OUTCOME_UNREACHED] = {"unreached", "no known code leads to it, so it may be data"},
    [OUTCOME_OVERLAP] = {"overlap", "a branch leads into the middle of its instruction"},
    [OUTCOME_MUTABLE] = {"mutable", "the code is relocated or writable at run time"},
    [OUTCOME_NO_ROOM] = {"no-room", "there is no room for a jump at it or near it"},
    [OUTCOME_NO_ENCODING] = {"no-encoding", "its instruction has no equivalent without it"},
};

const char *outcome_name(enum outcome outcome)
{
    return outcomes[outcome].name;
}

const char *outcome_reason(enum outcome outcome)
{
    return outcomes[outcome].reason;
}

/* code_free is due either way. */
static const char *find_sites(struct span file, struct binary *binary, struct code *code,
                              struct rewrite *result)
{
    const char *problem = binary_open(binary, file.bytes, file.size);

    *code = (struct code){0};
    *result = (struct rewrite){0};
    if (problem)
        return problem;
    if (!code_load(code, binary))
        return NO_MEMORY;
    for (size_t i = 0; i < code->areas.count; i++) {
        const struct area *area = &code->areas.items[i];
        enum forbidden kind;

        for (size_t at = 0; (at = scan_find(area->bytes, area->size, at, &kind)) < area->size; at++)
            vector_add(&result->sites,
                       (struct site){area->address + at, kind, OUTCOME_FOUND, false});
    }
    result->left = result->sites.count;
    return result->sites.failed ? NO_MEMORY : NULL;
}

const char *rewrite_scan(const void *file, size_t size, struct rewrite *result)
{
    struct binary binary;
    struct code code;
    const char *problem = find_sites((struct span){file, size}, &binary, &code, result);

    code_free(&code);
    return problem;
}

static bool is_gone(const struct code *code, const struct site *site)
{
    const struct area *area = code_area(code, site->address);

    return bytes_are_clean(area->bytes + (site->address - area->address), SCAN_SEQUENCE_BYTES);
}

static void remove_sites(struct code *code, struct emitter *emitter, struct rewrite *result)
{
    bool is_mutable = binary_has_mutable_code(code->binary);
    struct site *sites = result->sites.items;

    for (size_t i = 0; i < result->sites.count; i++) {
        sites[i].in_function = code_function(code, sites[i].address) != NULL;
        sites[i].outcome = is_mutable ? OUTCOME_MUTABLE : patch_judge(code, sites[i].address);
    }
    for (size_t i = 0; i < result->sites.count; i++)
        if (sites[i].outcome == OUTCOME_REMOVED && !is_gone(code, &sites[i]))
            sites[i].outcome = patch_remove(code, emitter, sites[i].address);
    /* One patch can take a neighbour's sequence with it. */
    for (size_t i = 0; i < result->sites.count; i++) {
        if (is_gone(code, &sites[i])) {
            sites[i].outcome = OUTCOME_REMOVED;
            result->left--;
        }
    }
}

/* Each patch was scanned as it was made. This scans what a loader will see. */
static const char *check_output(const struct rewrite *result)
{
    struct rewrite again;
    const char *problem = rewrite_scan(result->file, result->size, &again);

    if (!problem && again.left != result->left)
        problem = "the rewritten file does not scan as it should";
    rewrite_free(&again);
    return problem;
}

static const char *rewrite_code(struct code *code, struct rewrite *result)
{
    const Elf64_Ehdr *header = &code->binary->header;
    struct emitter emitter = {.address = output_trampoline_address(code->binary)};

    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return "only a linked program or library can be rewritten";
    if (!emitter.address)
        return "it leaves no addresses free for trampolines";
    for (size_t i = 0; i < result->sites.count; i++)
        vector_add(&code->sites, result->sites.items[i].address);
    if (code->sites.failed || !flow_analyze(code))
        return NO_MEMORY;
    remove_sites(code, &emitter, result);
    bool changed = result->left < result->sites.count;
    if (changed && !emitter.bytes.failed)
        result->file =
            output_build(code, (struct span){emitter.bytes.items, emitter.kept}, &result->size);
    free(emitter.bytes.items);
    result->resumes.items = emitter.resumes.items;
    result->resumes.count = result->resumes.capacity = emitter.kept_resumes;
    return emitter.bytes.failed || emitter.resumes.failed || (changed && !result->file) ? NO_MEMORY
                                                                                        : NULL;
}

const char *rewrite_unchecked(const void *file, size_t size, struct rewrite *result)
{
    struct binary binary;
    struct code code;
    const char *problem = find_sites((struct span){file, size}, &binary, &code, result);

    if (!problem && result->sites.count)
        problem = rewrite_code(&code, result);
    code_free(&code);
    return problem;
}

const char *rewrite_program(const void *file, size_t size, struct rewrite *result)
{
    const char *problem = rewrite_unchecked(file, size, result);

    return problem || !result->file ? problem : check_output(result);
}

void rewrite_free(struct rewrite *result)
{
    free(result->sites.items);
    free(result->resumes.items);
    free(result->file);
    *result = (struct rewrite){0};
}
