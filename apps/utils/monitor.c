#include <stdio.h>
#include <string.h>

#include <chcore/json.h>
#include <chcore/syscall.h>

#include "utility.h"

const char utility_usage[] = "monitor [--json]";

static const char *const backends[] = {
    [MONITOR_NONE] = "none",
    [MONITOR_SVM] = "svm",
    [MONITOR_VMX] = "vmx",
};

static void print_json(const struct monitor_info *info, const char *no_vmfunc)
{
    struct json line = json_begin(stdout);

    json_string(&line, "backend", backends[info->backend]);
    json_bool(&line, "confined", info->confined);
    json_bool(&line, "keys_enforced", info->keys_enforced);
    json_string(&line, "problem", info->confined ? NULL : info->problem);
    json_bool(&line, "vmfunc", !no_vmfunc[0]);
    json_string(&line, "vmfunc_problem", no_vmfunc[0] ? no_vmfunc : NULL);
    json_uint(&line, "preemptions", info->preemptions);
    json_uint(&line, "refused", info->refused);

    struct json exits = json_begin_object(&line, "exits");
    for (size_t i = 0; i < info->exit_kinds; i++)
        json_uint(&exits, info->exits[i].name, info->exits[i].count);
    json_end_object(&exits);
    json_end(&line);
}

static void print_table(const struct monitor_info *info, const char *no_vmfunc)
{
    printf("%-18s %s\n", "back end", backends[info->backend]);
    printf("%-18s %s%s\n", "confines domains", info->confined ? "yes" : "no: ", info->problem);
    printf("%-18s %s%s\n", "calls by VMFUNC", no_vmfunc[0] ? "no: " : "yes", no_vmfunc);
    if (info->backend == MONITOR_NONE)
        return;
    printf("%-18s %lu\n%-18s %lu\n", "preemptions", info->preemptions, "refused", info->refused);
    printf("\n%-18s %10s\n", "EXIT", "COUNT");
    for (size_t i = 0; i < info->exit_kinds; i++)
        printf("%-18s %10lu\n", info->exits[i].name, info->exits[i].count);
}

int main(int argc, char **argv)
{
    bool json = wants_json(argc, argv);
    struct monitor_info info = {0};
    struct system_info system = {0};
    long result = usys_monitor_info(&info);

    if (result >= 0)
        result = usys_system_info(&system);
    if (result < 0)
        return fail("%s", strerror((int)-result));
    (json ? print_json : print_table)(&info, system.vmfunc_refused);
    return finish(0);
}
