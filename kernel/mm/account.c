#include <arch/clock.h>
#include <mm/account.h>

/* What must be left is counted in parts: 1/128 of the whole, but at most 4 MiB of memory. */
#define PARTS 128
#define LARGEST_PART 1024

#define SUCCESSOR_NS (40 * NS_PER_SECOND) /* longer than any pause before a restart */

/*
 * The parts that every account of a rank must leave. A job's promises stop well before its frames,
 * so that malloc fails in a greedy program before the stack of any other program cannot grow.
 */
static const uint8_t promise_floors[RANK_COUNT] = {[RANK_JOB] = 10, 3, 1, 0};
static const uint8_t other_floors[RANK_COUNT] = {[RANK_JOB] = 6, 2, 1, 0};

static struct account machine;

#define RANK_ACCOUNT(number) [number] = {{.references = 1}, &machine, number}
struct account rank_accounts[RANK_COUNT] = {RANK_ACCOUNT(RANK_JOB), RANK_ACCOUNT(RANK_SERVER),
                                            RANK_ACCOUNT(RANK_CONSOLE), RANK_ACCOUNT(RANK_MANAGER)};

size_t capacities[RESOURCE_COUNT] = {
    [RESOURCE_PROCESSES] = MAX_PROCESSES,
    [RESOURCE_THREADS] = MAX_THREADS,
};

static size_t servers_had; /* pages, when one of them last died */
static deadline_t successor_due;

static bool is_memory(enum resource resource)
{
    return resource < RESOURCE_PROCESSES;
}

static size_t pages_of(const struct account *account)
{
    return account->used[RESOURCE_FRAMES] + account->used[RESOURCE_PROMISED];
}

static const struct account *job_of(const struct account *account)
{
    while (account->depth > 1)
        account = account->parent;
    return account;
}

/* What is set aside for servers to spend is still there for them, and for anybody's stack. */
static long left_for(const struct account *account, enum resource resource)
{
    if (!is_memory(resource))
        return (long)(capacities[resource] - machine.used[resource]);
    long left = (long)(capacities[RESOURCE_FRAMES] - pages_of(&machine));
    if (resource == RESOURCE_SERVED || (resource == RESOURCE_PROMISED && account->rank == RANK_JOB))
        left -= (long)machine.used[RESOURCE_SERVED];
    return left;
}

/* What a holder of `held` leaves to the others. The first entry of a table costs nothing. */
static size_t share(enum resource resource, size_t held, size_t part, unsigned depth)
{
    return is_memory(resource) ? MIN(held, 4 * part >> depth)
                               : MIN(4 * (held - 1), 8 * part >> depth);
}

static long must_leave(const struct account *account, enum resource resource, size_t amount)
{
    size_t whole = capacities[is_memory(resource) ? RESOURCE_FRAMES : resource];
    size_t part = MIN((whole + PARTS - 1) / PARTS, LARGEST_PART);
    bool is_promise = resource == RESOURCE_PROMISED || resource == RESOURCE_SERVED;
    size_t leave = part * (is_promise ? promise_floors : other_floors)[account->rank];

    if (account->rank >= RANK_CONSOLE || !account->depth)
        return (long)leave;
    size_t job = job_of(account)->used[resource] + amount;
    leave += resource == RESOURCE_FRAMES ? MIN(job / 4, 7 * part) : MIN(job / 16, 4 * part);
    leave += share(resource, account->own[resource] + amount, part, account->depth + 1);
    for (; account->depth; account = account->parent)
        leave += share(resource, account->used[resource] + amount, part, account->depth);
    return (long)leave;
}

static size_t owed_to_servers(void)
{
    size_t now = pages_of(&rank_accounts[RANK_SERVER]);

    return servers_had > now && clock_now() < successor_due ? servers_had - now : 0;
}

void account_await_successor(const struct account *account)
{
    if (account->rank != RANK_SERVER || account->depth != 1)
        return;
    servers_had = pages_of(&rank_accounts[RANK_SERVER]) + owed_to_servers();
    successor_due = clock_now() + SUCCESSOR_NS;
}

bool account_allows(struct account *account, enum resource resource, size_t amount)
{
    long spare = left_for(account, resource) - (long)amount;

    for (struct account *above = account; above->depth; above = above->parent)
        if (above->refuse_in && is_memory(resource) && --above->refuse_in == 0) {
            account->was_tested = true;
            return false;
        }

    /* A small job may use some of a dead server's memory: that server may have been greedy. */
    size_t owed = is_memory(resource) && account->rank == RANK_JOB ? owed_to_servers() : 0;
    if (owed && account->depth)
        spare -= (long)MIN(owed, 16 * (job_of(account)->used[resource] + amount));
    return spare >= must_leave(account, resource, amount);
}

void account_add(struct account *account, enum resource resource, long amount)
{
    account->own[resource] += (size_t)amount;
    for (; account; account = account->parent)
        account->used[resource] += (size_t)amount;
}

size_t account_available(const struct account *account)
{
    long left = MAX(left_for(account, RESOURCE_PROMISED), 0);
    long spare = left - must_leave(account, RESOURCE_PROMISED, (size_t)left);

    /* The mapping needs a page table for each 2 MiB and each GiB that it reaches into. */
    return (size_t)MAX(spare - spare / 511 - 4, 0) * PAGE_BYTES;
}

bool account_is_greedier(const struct account *account, const struct account *other)
{
    /* Otherwise a process could shift all its costs to others, by asking to be refused. */
    if (account->was_tested)
        return true;
    if (account->rank != other->rank)
        return account->rank < other->rank;
    if (job_of(account) != job_of(other))
        return job_of(account)->used[RESOURCE_FRAMES] > job_of(other)->used[RESOURCE_FRAMES];
    return account->own[RESOURCE_FRAMES] > other->own[RESOURCE_FRAMES];
}
