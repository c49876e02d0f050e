/* bench domains. Each case has a process of its own, since one with domains stays placed `user`. */
#include <stdio.h>

#include "bench.h"
#include "delegate.h"

bool bench_domains(void)
{
    static const char *const cases[] = {
        "switch-4",     "switch-15",     "switch-16",      "switch-64",      "switch-1024",
        "switch-7680",  "switch-4-512k", "switch-16-512k", "switch-64-512k", "switch-64-1m",
        "rekey-4-512k", "rekey-16-512k", "rekey-64-512k",  "rekey-64",       "rekey-64-1m",
        "btree-none",   "btree-4",       "btree-15",       "btree-16",       "btree-64",
        "btree-128",    "rekey-btree-4", "rekey-btree-16", "rekey-btree-64", "hash-none",
        "hash-4",       "hash-15",       "hash-16",        "hash-64",        "hash-128",
        "rekey-hash-4", "rekey-hash-16", "rekey-hash-64",
    };
    bool all = true;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin_case(cases[i]);
        all &= !is_wanted(cases[i]) ||
               delegate_case("/lib/bench-domains", PLACEMENT_USER, cases[i], cases[i]);
    }
    return all;
}
