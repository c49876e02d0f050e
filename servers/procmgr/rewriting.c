#include "rewriting.h"

#include "../../rewriter/rewrite.h"
#include "report.h"

static struct obstacle first_left(const struct rewrite *result)
{
    for (size_t i = 0; i < result->sites.count; i++) {
        const struct site *site = &result->sites.items[i];
        if (site->outcome != OUTCOME_REMOVED)
            return (struct obstacle){outcome_reason(site->outcome), scan_name(site->kind),
                                     site->address};
    }
    return (struct obstacle){0};
}

/* Gives an obstacle with no reason if `result` has a file that can take the original's place. */
static struct obstacle rewrite(struct elf_file original, struct rewrite *result)
{
    const char *problem = rewrite_program(original.bytes, original.size, result);
    struct elf_program program;

    if (problem)
        return (struct obstacle){.reason = problem};
    if (result->left)
        return first_left(result);
    if (!elf_check((struct elf_file){result->file, result->size}, &program))
        return (struct obstacle){.reason = "its image has no room for trampolines"};
    return (struct obstacle){0};
}

long load_rewriting(const struct load_order *order, struct loaded *loaded, struct refusal *why)
{
    struct process_info info = {0};
    struct rewrite rewritten;
    long result = loader_load(order, loaded, why);

    loaded->obstacle = (struct obstacle){0};
    if (result < 0 || usys_cap_group_info(loaded->group, &info) < 0 || !info.forbidden_at)
        return result;

    loaded->obstacle = rewrite(order->file, &rewritten);
    if (!loaded->obstacle.reason) {
        struct load_order again = *order;

        /* Code cannot be taken back from a process. Nobody has heard of this one yet. */
        loader_discard(loaded);
        again.file = (struct elf_file){rewritten.file, rewritten.size};
        result = loader_load(&again, loaded, why);
        if (result >= 0)
            log_line("%s (pid %u): accidental sequences rewritten: %u", order->name,
                     (unsigned)loaded->pid, (unsigned)rewritten.sites.count);
    }
    rewrite_free(&rewritten);
    return result;
}
