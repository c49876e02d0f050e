#include "units.h"

#include <stdio.h>
#include <string.h>

#include <chcore/bootfs.h>

#include "authority.h"
#include "devices.h"
#include "report.h"
#include "spawn.h"

#define CONFIG_PATH "/etc/system.conf"

/* Both are filled before any other process exists. */
static struct config config;
static struct unit units[CONFIG_MAX_ENTRIES];

struct unit *unit_named(const char *name)
{
    for (size_t i = 0; i < config.count; i++)
        if (strcmp(config.entries[i].name, name) == 0)
            return &units[i];
    return NULL;
}

struct unit *unit_after(struct unit *previous)
{
    struct unit *next = previous ? previous + 1 : units;

    return next < units + config.count ? next : NULL;
}

static void occupy(struct unit *unit, struct process *process)
{
    unit->process = process;
    unit->starts++;
    process->unit = unit;
    process->pinned = unit->pinned;
    usys_cap_group_limit_spin(process->group, unit->entry->spin_limit_ns);
}

void unit_started(struct unit *unit, struct process *process)
{
    occupy(unit, process);
    unit->file = process->program.file;
    unit->pending = false;
    process->detached = true;
    table_changed();
}

void unit_follow(struct unit *unit, const struct process *process)
{
    unit->placement = process->placement;
    unit->space = process->placement == PLACEMENT_SHARED ? process->space : 0;
}

void units_adopt(struct process *process)
{
    struct unit *unit = unit_named(process->name);

    if (!unit || unit->process || unit_is_coming(unit) ||
        unit->file.bytes != process->program.file.bytes)
        return;
    unit_follow(unit, process);
    unit->restart.failures = 0;
    authority_set(process, unit->entry->admin, process->has_console);
    occupy(unit, process);
}

void unit_ended(struct unit *unit, const struct process *process)
{
    unit->process = NULL;
    device_stop(unit);
    log_line("%s (pid %u) has ended with status %d", process->name, (unsigned)process->pid,
             (int)process->end.status);
    restart_consider(unit, process);
}

static void report_line(unsigned line, const char *cause)
{
    log_line(CONFIG_PATH ":%u: %s; skipped", line, cause);
}

static void read_config(void)
{
    const void *text = NULL;
    size_t size = 0;
    int result = bootfs_file(CONFIG_PATH, &text, &size);

    if (result < 0) {
        log_line(CONFIG_PATH ": %s; no server is started", strerror(-result));
        return;
    }
    config_parse(&config, text, size, report_line);
    for (size_t i = 0; i < config.count; i++) {
        units[i] = (struct unit){.entry = &config.entries[i],
                                 .placement = config.entries[i].placement,
                                 .pinned = config.entries[i].pinned};
        units[i].pending = device_assign(&units[i]);
    }
}

bool unit_start(struct unit *unit)
{
    const struct config_entry *entry = unit->entry;
    char path[CONFIG_LINE_BYTES + sizeof("/bin/")];
    struct spawn_order order = {
        .path = path, .placement = unit->placement, .parent = PROCMGR_PID, .unit = unit};
    struct refusal why;

    snprintf(path, sizeof(path), "%s%s", strchr(entry->argv[0], '/') ? "" : "/bin/",
             entry->argv[0]);
    long pid = spawn_own(order, entry->argv, &why);
    if (pid < 0 && order.placement != PLACEMENT_USER) {
        struct refusal why_not = why;
        while (pid < 0 && order.placement != PLACEMENT_USER) {
            order.placement =
                order.placement == PLACEMENT_KERNEL ? PLACEMENT_SHARED : PLACEMENT_USER;
            pid = spawn_own(order, entry->argv, &why);
        }
        if (pid >= 0)
            log_line(CONFIG_PATH ":%u: %s runs %s instead: %s", entry->line, entry->name,
                     order.placement == PLACEMENT_SHARED ? "shared" : "in ring 3", why_not.text);
    }
    if (pid >= 0) {
        log_line("started %s (pid %ld), placed %s", entry->name, pid,
                 placement_name(order.placement));
        return true;
    }
    if (pid == -ENOENT && (strncmp(path, "/tmp/", 5) == 0 || strncmp(path, "/data/", 6) == 0))
        refuse(&why, pid,
               "a program that is listed here must be in the boot image: use `run --add`");
    log_line(CONFIG_PATH ":%u: %s: %s; skipped", entry->line, path, why.text);

    lock_acquire(&table_lock);
    unit->pending = false;
    table_changed();
    lock_release(&table_lock);
    return false;
}

static bool is_awaited(const struct unit *unit)
{
    return unit->process && !unit->process->ready && !unit->entry->nowait;
}

void units_start(void)
{
    read_config();

    /* All start before any is awaited, so the order of the lines does not matter. */
    for (size_t i = 0; i < config.count; i++)
        if (units[i].pending)
            unit_start(&units[i]);

    deadline_t deadline = deadline_after(READY_SECONDS * NS_PER_SECOND);
    lock_acquire(&table_lock);
    for (size_t i = 0; i < config.count; i++) {
        while (is_awaited(&units[i]) && table_wait(deadline) == 0)
            continue;
        if (is_awaited(&units[i]))
            log_line(CONFIG_PATH ":%u: %s is not ready after %d s; going on. If it never calls "
                                 "service_ready(), give it the option `nowait`",
                     units[i].entry->line, units[i].entry->name, READY_SECONDS);
    }
    lock_release(&table_lock);
}
