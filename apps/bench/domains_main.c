/*
 * One case of `bench domains`. The word is KIND-N, with -512k or -1m for domains of that size.
 * A structure's kind may follow rekey-, which puts it in regions that take turns at the keys.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <chcore/epk.h>
#include <chcore/syscall.h>

#include "bench.h"
#include "delegate.h"
#include "dictionary.h"
#include "rekey.h"
#include "sampler.h"

#define BOTH (PROT_READ | PROT_WRITE)
#define MIB ((size_t)1 << 20)
#define SAMPLES 15
#define LEAST_SWITCHES 960 /* in a batch, which is a whole number of rounds */
#define MOST_REGIONS 64
#define PLAIN_STRUCTURES 64 /* for the case with no domains */
#define FIRST_PAIRS 500
#define DICTIONARY_BATCH 256
#define STRUCTURE_BYTES (16 * PAGE_BYTES) /* of its arena */
#define MOST_STRUCTURES 128
#define ODD_MULTIPLIER 0xd1342543de82ef95ULL

static struct subject {
    int domain; /* or with BY_REKEYING, the index of its region */
    uint32_t pairs;
    void *memory;
} subjects[EPK_DOMAINS];
static unsigned subject_count;
static struct keyed_region regions[MOST_REGIONS];
static bool has_views;

static enum {
    UNGUARDED,
    BY_DOMAINS,
    BY_REKEYING
} guard;

static const struct dictionary *dictionary;
static struct step {
    struct subject *subject;
    uint32_t choice;
} steps[DICTIONARY_BATCH];

static bool allocate(unsigned count)
{
    static int ids[EPK_DOMAINS];

    if (alloc_domains((int)count, ids) < 0)
        return complain("cannot allocate %u domains: %s", count, strerror(errno));
    for (unsigned i = 0; i < count; i++)
        subjects[i].domain = ids[i];
    has_views = usys_epk_start() > 0;
    return true;
}

/* The kernel sees neither instruction, so they are worked out from the order of the domains. */
static void count_switch(int domain)
{
    static int last_group;

    machine_add_events(EVENT_WRPKRU, 2);
    machine_add_events(EVENT_VMFUNC, has_views && domain / EPK_KEYS != last_group);
    last_group = domain / EPK_KEYS;
}

static uint64_t time_switches(const void *context __unused, unsigned operations)
{
    const struct subject *end = subjects + subject_count;
    int failed = 0;

    uint64_t start = fenced_ticks();
    for (unsigned rounds = operations / subject_count; rounds; rounds--) {
        for (const struct subject *subject = subjects; subject < end; subject++) {
            int domain = subject->domain;
            failed |= domain_begin(domain, BOTH);
            ++*(uint64_t *)subject->memory;
            failed |= domain_end(domain);
        }
    }
    uint64_t ticks = fenced_ticks() - start;
    for (unsigned i = 0; i < operations; i++)
        count_switch(subjects[i % subject_count].domain);
    return !failed || complain("a switch failed: %s", strerror(errno)) ? ticks : BATCH_FAILED;
}

static bool measure_switches(const char *name, size_t bytes)
{
    unsigned rounds = (LEAST_SWITCHES + subject_count - 1) / subject_count;

    if (!allocate(subject_count))
        return false;
    for (struct subject *subject = subjects; subject < subjects + subject_count; subject++) {
        subject->memory =
            domain_mmap(subject->domain, NULL, bytes, BOTH, MAP_PRIVATE | MAP_ANONYMOUS);
        if (subject->memory == MAP_FAILED || domain_begin(subject->domain, BOTH) < 0)
            return complain("cannot fill a domain: %s", strerror(errno));
        for (size_t at = 0; at < bytes; at += PAGE_BYTES)
            ((char *)subject->memory)[at] = 1;
        domain_end(subject->domain);
    }
    return measure(&(struct workload){name, rounds * subject_count, SAMPLES, .run = time_switches});
}

static uint64_t time_rekeying(const void *context __unused, unsigned operations)
{
    uint64_t start = fenced_ticks();

    for (unsigned rounds = operations / subject_count; rounds; rounds--) {
        for (unsigned i = 0; i < subject_count; i++) {
            if (!rekey_begin(&regions[i])) {
                complain("the kernel would not change a key");
                return BATCH_FAILED;
            }
            ++*(uint64_t *)regions[i].memory;
            rekey_end();
        }
    }
    uint64_t ticks = fenced_ticks() - start;
    machine_add_events(EVENT_WRPKRU, 2ul * operations);
    return ticks;
}

static bool map_regions(size_t bytes)
{
    if (!allocate(1))
        return false;
    for (unsigned i = 0; i < subject_count; i++)
        if (!rekey_map(&regions[i], bytes))
            return complain("cannot map a region");
    return true;
}

static bool measure_rekeying(const char *name, size_t bytes)
{
    unsigned operations = MOST_REGIONS / subject_count * subject_count;

    return map_regions(bytes) &&
           measure(&(struct workload){name, operations, SAMPLES, .run = time_rekeying});
}

/* Pair N has the value N + 1, and a key that scatters the pairs. */
static bool insert_next(struct subject *subject)
{
    uint64_t number = subject->pairs++;

    return dictionary->insert(subject->memory, number * ODD_MULTIPLIER, number + 1);
}

static bool find_one(const struct subject *subject, uint32_t choice)
{
    uint64_t number = choice % subject->pairs;

    return dictionary->find(subject->memory, number * ODD_MULTIPLIER) == number + 1;
}

static bool choose_steps(const void *context __unused)
{
    for (struct step *step = steps; step < steps + DICTIONARY_BATCH; step++) {
        step->subject = &subjects[(unsigned long)random() % subject_count];
        step->choice = (uint32_t)random();
    }
    return true;
}

/* If either fails, the next access to the structure ends the process. */
static inline void open_subject(const struct subject *subject)
{
    if (guard == BY_DOMAINS)
        domain_begin(subject->domain, BOTH);
    else if (guard == BY_REKEYING)
        rekey_begin(&regions[subject->domain]);
}

static inline void close_subject(const struct subject *subject)
{
    if (guard == BY_DOMAINS)
        domain_end(subject->domain);
    else if (guard == BY_REKEYING)
        rekey_end();
}

static uint64_t time_steps(const void *context __unused, unsigned operations)
{
    bool is_right = true;

    uint64_t start = fenced_ticks();
    for (unsigned i = 0; i < operations; i++) {
        struct subject *subject = steps[i].subject;
        open_subject(subject);
        is_right &= i % 2 ? insert_next(subject) : find_one(subject, steps[i].choice);
        close_subject(subject);
    }
    uint64_t ticks = fenced_ticks() - start;
    for (unsigned i = 0; guard == BY_DOMAINS && i < operations; i++)
        count_switch(steps[i].subject->domain);
    if (guard == BY_REKEYING)
        machine_add_events(EVENT_WRPKRU, 2ul * operations);
    return is_right || complain("a lookup was wrong, or memory ran out") ? ticks : BATCH_FAILED;
}

/* Every guard gets arenas alike, so that only the switches differ between the cases. */
static char *map_arena(const struct subject *subject)
{
    if (guard == BY_REKEYING)
        return regions[subject->domain].memory;
    if (guard == UNGUARDED)
        return malloc(STRUCTURE_BYTES);
    char *memory =
        domain_mmap(subject->domain, NULL, STRUCTURE_BYTES, BOTH, MAP_PRIVATE | MAP_ANONYMOUS);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool measure_dictionary(const char *name)
{
    static struct arena arenas[MOST_STRUCTURES];

    if (guard == UNGUARDED)
        subject_count = PLAIN_STRUCTURES;
    else if (!(guard == BY_DOMAINS ? allocate(subject_count) : map_regions(STRUCTURE_BYTES)))
        return false;
    for (unsigned i = 0; i < subject_count; i++) {
        struct subject *subject = &subjects[i];
        if (guard == BY_REKEYING)
            subject->domain = (int)i;
        char *memory = map_arena(subject);
        if (!memory)
            return complain("out of memory");
        open_subject(subject);
        arenas[i] = (struct arena){memset(memory, 0, STRUCTURE_BYTES), memory + STRUCTURE_BYTES};
        bool is_filled = (subject->memory = dictionary->create(&arenas[i])) != NULL;
        while (is_filled && subject->pairs < FIRST_PAIRS)
            is_filled = insert_next(subject);
        if (!is_filled)
            return complain("out of memory");
        close_subject(subject);
    }
    return measure(&(struct workload){name, DICTIONARY_BATCH, SAMPLES, .prepare = choose_steps,
                                      .run = time_steps});
}

static bool measure_case(const char *name, const char *word)
{
    const bool rekeys = strstr(word, "rekey-") != NULL;
    size_t bytes = strstr(word, "-1m") ? MIB : strstr(word, "-512k") ? MIB / 2 : PAGE_BYTES;
    unsigned long count = strtoul(word + strcspn(word, "0123456789"), NULL, 10);

    subject_count = (unsigned)count;
    guard = !count ? UNGUARDED : rekeys ? BY_REKEYING : BY_DOMAINS;
    dictionary = strstr(word, "btree-") ? &btree : strstr(word, "hash-") ? &hash_table : NULL;
    unsigned long most = rekeys ? MOST_REGIONS : dictionary ? MOST_STRUCTURES : EPK_DOMAINS;
    if (count > most || (!count && !dictionary))
        return complain("there is no such case");
    if (dictionary)
        return measure_dictionary(name);
    return rekeys ? measure_rekeying(name, bytes) : measure_switches(name, bytes);
}

int main(int argc, char **argv)
{
    return run_delegated(argc, argv, measure_case);
}
