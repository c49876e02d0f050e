#include <chcore/process.h>

#include <stdlib.h>
#include <string.h>

#include "process/verdict.h"
#include "system/clock.h"

long procmgr_refuse(struct refusal *why, long error, const char *text)
{
    if (!text)
        text = error == -ENOMEM ? "out of memory" : strerror((int)-error);
    if (why)
        strlcpy(why->text, text, sizeof(why->text));
    return error;
}

long procmgr_outcome(long result, const struct procmgr_verdict *verdict, struct refusal *why)
{
    if (result < 0)
        return procmgr_refuse(why, result, NULL);
    if (verdict->result < 0 && why) {
        *why = verdict->why;
        why->text[sizeof(why->text) - 1] = '\0';
    }
    return verdict->result;
}

/* Text that can name no process becomes pid 0, which no process has. */
static struct procmgr_target parse_target(const char *text)
{
    struct procmgr_target target = {0};

    if (!text) {
        target.pid = process_page()->pid;
    } else if (text[strspn(text, "0123456789")] == '\0') {
        unsigned long long pid = strtoull(text, NULL, 10);
        target.pid = pid <= UINT32_MAX ? (uint32_t)pid : 0;
    } else if (strlen(text) < sizeof(target.name)) {
        strlcpy(target.name, text, sizeof(target.name));
    }
    return target;
}

long procmgr_await_child(struct procmgr_wait request, struct process_end *end)
{
    struct process_end unwanted;

    end = end ? end : &unwanted;
    long result = PROCMGR_CALL(wait, &request, end, NULL);
    if (result > 0 && !(request.flags & WAIT_ONLY_LOOK))
        __atomic_add_fetch(&children_cpu_ns, end->cpu_ns, __ATOMIC_RELAXED);
    return result;
}

long process_wait(uint32_t pid, deadline_t deadline, struct process_end *end)
{
    return procmgr_await_child((struct procmgr_wait){.deadline = deadline, .pid = pid}, end);
}

long process_find(const char *target, struct refusal *why)
{
    struct procmgr_target request = parse_target(target);
    struct procmgr_verdict verdict = {0};

    return procmgr_outcome(PROCMGR_CALL(find, &request, &verdict, NULL), &verdict, why);
}

long process_catch_break(void)
{
    return PROCMGR_CALL(catch_break, NULL, NULL, NULL);
}

static long kill_target(struct procmgr_target target, int signal, uint32_t flags,
                        struct refusal *why)
{
    struct procmgr_kill request = {.target = target, .signal = signal, .flags = flags};
    struct procmgr_verdict verdict = {0};

    return procmgr_outcome(PROCMGR_CALL(kill, &request, &verdict, NULL), &verdict, why);
}

long process_kill(const char *target, int signal, uint32_t flags, struct refusal *why)
{
    return kill_target(parse_target(target), signal, flags, why);
}

long process_kill_pid(uint32_t pid, int signal, uint32_t flags, struct refusal *why)
{
    return kill_target((struct procmgr_target){.pid = pid}, signal, flags, why);
}

static long migrate_target(struct procmgr_target target, enum placement placement,
                           enum procmgr_pin pin, struct migration_cost *cost, struct refusal *why)
{
    struct procmgr_migrate request = {.target = target, .placement = placement, .pin = pin};
    struct procmgr_migrated reply = {0};
    long result = PROCMGR_CALL(migrate, &request, &reply, NULL);

    if (cost)
        *cost = reply.cost;
    return procmgr_outcome(result, &reply.verdict, why);
}

long process_migrate(const char *target, enum placement placement, struct migration_cost *cost,
                     struct refusal *why)
{
    return migrate_target(parse_target(target), placement, PIN_KEEP, cost, why);
}

long process_migrate_pid(uint32_t pid, enum placement placement, struct migration_cost *cost,
                         struct refusal *why)
{
    return migrate_target((struct procmgr_target){.pid = pid}, placement, PIN_KEEP, cost, why);
}

long process_pin(const char *target, enum placement placement, struct migration_cost *cost,
                 struct refusal *why)
{
    return migrate_target(parse_target(target), placement, PIN_SET, cost, why);
}

long process_unpin(const char *target, struct refusal *why)
{
    return migrate_target(parse_target(target), PLACEMENT_USER, PIN_CLEAR, NULL, why);
}

long placement_set_mode(enum placement_mode mode, struct refusal *why)
{
    struct procmgr_mode request = {mode};
    struct procmgr_verdict verdict = {0};

    return procmgr_outcome(PROCMGR_CALL(placement, &request, &verdict, NULL), &verdict, why);
}

long process_next(uint32_t after, struct process_entry *entry)
{
    struct procmgr_cursor request = {.pid = after};

    return PROCMGR_CALL(next, &request, entry, NULL);
}

long process_describe(uint32_t pid, struct process_entry *entry)
{
    long found = process_next(pid - 1, entry);

    if (found < 0)
        return found;
    return found == pid ? 0 : -ESRCH;
}

long process_connection(uint32_t pid, uint32_t from, struct connection_info *info)
{
    struct procmgr_cursor request = {.pid = pid, .from = from};

    return PROCMGR_CALL(connection, &request, info, NULL);
}

long process_gate(uint32_t pid, uint32_t connection, struct gate_pages *pages)
{
    struct procmgr_cursor request = {.pid = pid, .from = connection};
    struct ipc_payload payload = {.out = pages, .out_capacity = sizeof(*pages)};

    return PROCMGR_CALL(gate, &request, NULL, &payload);
}

long process_renounce(void)
{
    return PROCMGR_CALL(renounce, NULL, NULL, NULL);
}

long system_power_off(int status)
{
    struct procmgr_status request = {status};

    return PROCMGR_CALL(power_off, &request, NULL, NULL);
}

const char *placement_name(enum placement placement)
{
    if ((uint8_t)placement == PLACEMENT_SHARED)
        return "shared";
    return placement == PLACEMENT_KERNEL ? "kernel" : "user";
}

int placement_parse(const char *word)
{
    for (int placement = 0; placement < PLACEMENT_COUNT; placement++) {
        if (strcmp(word, placement_name(placement)) == 0)
            return placement;
    }
    return -EINVAL;
}

bool placement_is_offered(enum placement placement)
{
    struct system_info system = {0};

    usys_system_info(&system);
    return placement == PLACEMENT_USER ||
           !(placement == PLACEMENT_KERNEL ? system.domains_refused : system.shared_refused)[0];
}

const char *carrier_name(enum carrier carrier)
{
    if (carrier == BY_VMFUNC)
        return "vmfunc";
    return carrier == BY_GATE ? "gate" : "kernel";
}

const char *clock_unit_name(void)
{
    switch (process_page()->clock_unit) {
    case CLOCK_CYCLES:
        return "cycles";
    case CLOCK_INSTRUCTIONS:
        return "instructions";
    default:
        return "emulated-ticks";
    }
}
