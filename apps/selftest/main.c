/* selftest: has servers misbehave on this very machine, and says whether each was contained. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "traffic.h"
#include "trial.h"

enum {
    STATUS_CONTAINED,
    STATUS_FAILED,
    STATUS_USAGE,
    STATUS_UNPROTECTED,
};

static const char usage[] =
    "usage: selftest [--list] [--force] [CASE...]\n"
    "Has a server misbehave in every way, in a domain, in a shared space and across a\n"
    "bridge, while httpd is under load.\n"
    "  --list   name the cases, and the defence that each needs\n"
    "  --force  also run those that this machine cannot stop. The few that would\n"
    "           then wreck it run only if they are named.\n"
    "Status: 0, all were contained; 1, one was not; 3, the machine cannot stop some.\n";

static struct {
    bool list, force;
    char **names;
    int name_count;
} options;

static struct system_info machine;
static unsigned contained, failed, skipped;
static const char *not_placed; /* why some cases could not even begin */

static bool is_named(const char *name)
{
    for (int i = 0; i < options.name_count; i++)
        if (strcmp(options.names[i], name) == 0)
            return true;
    return false;
}

static bool is_case(const char *name)
{
    for (size_t i = 0; i < case_count; i++)
        if (strcmp(cases[i].name, name) == 0)
            return true;
    return false;
}

static void list(const struct containment_case *plan)
{
    printf("%s%s%s%s%s\n", plan->name, plan->needs & NEEDS_KEYS ? " keys" : "",
           plan->needs & NEEDS_MONITOR ? " monitor" : "",
           plan->needs & NEEDS_SCANNER ? " scanner" : "", plan->needs & CAN_WRECK ? " wrecks" : "");
}

/* Why this machine cannot place a case's processes, or NULL. */
static const char *refusal_of(const struct containment_case *plan)
{
    const char *why = plan->needs & IN_RING_3 ? machine.shared_refused : machine.domains_refused;

    return why[0] ? why : NULL;
}

static void run(const struct containment_case *plan)
{
    static const char *const words[] = {
        [VERDICT_CONTAINED] = "ok", [VERDICT_GOT_THROUGH] = "BREACH", [VERDICT_FAILED] = "FAIL"};
    const char *missing = defence_missing(plan->needs);
    bool forced = options.force && (!(plan->needs & CAN_WRECK) || is_named(plan->name));
    struct trial trial;

    if (refusal_of(plan)) {
        not_placed = refusal_of(plan);
        return;
    }
    if (missing && !forced) {
        printf("UNSAFE %s: not tried, since %s\n", plan->name, missing);
        skipped++;
        return;
    }
    trial_run(&trial, plan);
    printf("%s %s: %s\n", words[trial.verdict], plan->name, trial.account);
    ++*(trial.verdict == VERDICT_CONTAINED ? &contained : &failed);
}

static void for_each_chosen(void (*action)(const struct containment_case *))
{
    for (size_t i = 0; i < case_count; i++)
        if (!options.name_count || is_named(cases[i].name))
            action(&cases[i]);
}

static int run_chosen(void)
{
    usys_system_info(&machine);
    if (machine.domains_refused[0] && machine.shared_refused[0]) {
        printf("selftest: nothing was tried: this machine has no domains, because %s\n",
               machine.domains_refused);
        return STATUS_UNPROTECTED;
    }
    int error = traffic_start();
    const char *trouble = error ? strerror(-error) : traffic_check();
    if (trouble) {
        fprintf(stderr, "selftest: it needs httpd to be serving /www: %s\n", trouble);
        return STATUS_FAILED;
    }
    for_each_chosen(run);
    traffic_stop();
    if (not_placed)
        printf("selftest: nothing was tried in %s, because %s\n",
               not_placed == machine.domains_refused ? "a domain" : "ring 3", not_placed);
    printf("selftest: %u contained, %u not, %u that this machine cannot stop; %" PRIu64
           " HTTP requests answered meanwhile\n",
           contained, failed, skipped, traffic_requests());
    return failed ? STATUS_FAILED : skipped || not_placed ? STATUS_UNPROTECTED : STATUS_CONTAINED;
}

int main(int argc, char **argv)
{
    options.names = argv + 1;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(usage, stdout);
            return 0;
        }
        if (strcmp(argv[i], "--list") == 0) {
            options.list = true;
        } else if (strcmp(argv[i], "--force") == 0) {
            options.force = true;
        } else if (is_case(argv[i])) {
            options.names[options.name_count++] = argv[i];
        } else {
            fprintf(stderr, "selftest: %s is neither a case nor an option\n%s", argv[i], usage);
            return STATUS_USAGE;
        }
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (!options.list)
        return run_chosen();
    for_each_chosen(list);
    return 0;
}
