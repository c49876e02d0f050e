#include "rewriting.h"

#include <stdio.h>

#include "report.h"
#include "sandbox.h"

static bool is_unclean(const struct loaded *loaded)
{
    struct process_info info = {0};

    return usys_cap_group_info(loaded->group, &info) == 0 &&
           (info.forbidden[PLACEMENT_KERNEL].at || info.forbidden[PLACEMENT_SHARED].at);
}

/* The rewriter's words go to a terminal, where they must be no more than text. */
static void make_printable(char *text, size_t size)
{
    text[size - 1] = '\0';
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

static long load_changed(struct load_order order, const struct rewriter_desk *desk,
                         struct loaded *loaded, struct refusal *why)
{
    order.changes = desk;
    long result = loader_load(&order, loaded, why);

    if (result < 0)
        return result;
    if (is_unclean(loaded)) {
        loader_discard(loaded);
        return refuse(why, -ENOEXEC, "its code did not pass the kernel's scan");
    }
    log_line("%s (pid %u): accidental sequences rewritten: %u", order.name, (unsigned)loaded->pid,
             (unsigned)desk->sequences);
    return 0;
}

/* Gives whether it has loaded the program, and otherwise fills in `loaded->obstacle`. */
static bool try_rewriting(const struct load_order *order, struct loaded *loaded)
{
    struct obstacle *obstacle = &loaded->obstacle;
    struct refusal why;
    const struct rewriter_desk *desk = sandbox_rewrite(order, &why);
    bool is_loaded = false;

    if (desk && desk->obstacle.reason[0]) {
        *obstacle = desk->obstacle;
        make_printable(obstacle->reason, sizeof(obstacle->reason));
        make_printable(obstacle->sequence, sizeof(obstacle->sequence));
    } else if (desk && load_changed(*order, desk, loaded, &why) == 0) {
        is_loaded = true;
    } else {
        snprintf(obstacle->reason, sizeof(obstacle->reason), "the rewriter failed: %.70s",
                 why.text);
    }
    if (desk)
        sandbox_free(order, desk);
    return is_loaded;
}

long load_rewriting(const struct load_order *order, bool is_trusted, struct loaded *loaded,
                    struct refusal *why)
{
    *loaded = (struct loaded){0};
    long result = loader_load(order, loaded, why);

    if (result < 0 || !is_unclean(loaded))
        return result;
    if (is_trusted) {
        loaded->obstacle =
            (struct obstacle){.reason = "it is trusted, so only `chcore rewrite` may change it"};
        return result;
    }
    /* Code cannot be taken back from a process. Nobody has heard of this one yet. */
    loader_discard(loaded);
    loaded->is_rewritten = try_rewriting(order, loaded);
    return loaded->is_rewritten ? 0 : loader_load(order, loaded, why);
}
