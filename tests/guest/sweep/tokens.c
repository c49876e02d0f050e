/*
 * A leap into a token runs its bytes as code. Whatever they are, nothing that can be seen may
 * depend on them: the same leap into two gates that differ only in their tokens must look the same.
 */
#include "troupe.h"

#define REACH 6    /* of an instruction that starts before a token, into it */
#define ATTEMPTS 2 /* a timer's tick can make two leaps differ, but hardly twice running */

static bool is_near_token(const struct gate_map *map, size_t at)
{
    for (size_t i = at; i <= at + REACH && i < PAGE_BYTES; i++)
        if (map->is_token[i])
            return true;
    return false;
}

/* The end that has a key comes back under the same key, with new gates and a new syscall page. */
static void renew_tokens(const struct troupe *troupe)
{
    const struct actor *end = troupe->server.key ? &troupe->server : &troupe->client;

    CHECK_EQ(process_migrate_pid(end->pid, PLACEMENT_USER, NULL, NULL), 1);
    CHECK_EQ(process_migrate_pid(end->pid, actor_beside(end), NULL, NULL), 1);
}

static const struct observation *observe(struct troupe *troupe, uintptr_t target)
{
    troupe_plan(troupe, target, OUTFIT_POINTERS)->disowns_thread = true;
    return troupe_leap(troupe);
}

static bool keeps_secret(struct troupe *troupe, uintptr_t target)
{
    static struct observation first;
    const struct observation *seen = NULL;

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!(seen = observe(troupe, target)))
            return false;
        first = *seen;
        renew_tokens(troupe);
        if (!(seen = observe(troupe, target)))
            return false;
        if (memcmp(&first, seen, sizeof(first)) == 0)
            return true;
    }
    FAIL("a leap to 0x%lx tells tokens apart: \"%.80s\", then \"%.80s\"", target, first.crash,
         seen->crash);
    return false;
}

void compare_tokens(enum gate_page first, enum gate_page last)
{
    for (enum gate_page page = first; page <= last; page++) {
        struct troupe troupe;
        bool well = troupe_start(&troupe, AS_STRANGER, page);

        for (size_t at = 0; well && at < gate_map(page)->size; at += stride)
            if (is_near_token(gate_map(page), at))
                well = keeps_secret(&troupe, troupe_page(&troupe, page) + at);
        troupe_stop(&troupe);
    }
}

TEST(no_leap_tells_one_token_from_another)
{
    compare_tokens(PAGE_CLIENT, PAGE_SYSCALLS);
}
