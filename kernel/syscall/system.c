/* The console, the log and the machine as a whole. */
#include <arch/clock.h>
#include <arch/log.h>
#include <arch/power.h>
#include <device/console.h>
#include <ipc/connect.h>
#include <place/audit.h>
#include <place/confine.h>
#include <place/move.h>
#include <place/views.h>
#include <syscall/syscall.h>

#define CONSOLE_CHUNK 64
#define LONGEST_LOG_TEXT 320
#define MOST_QUEUED 256 /* bytes; the rest of a port's queue is for the kernel's reports */

/* A process may log a hundred lines at once, and from then on a hundred a second. */
#define LOG_LINE_NS (10 * NS_PER_MS)
#define LOG_BURST_NS (100 * LOG_LINE_NS)

/* Counting gate calls for those without AUDIT takes at most one part in this many of the time. */
#define COUNTING_SHARE 16

#define CANARY 0x5afe0fca7a21e500

static volatile uint64_t canary = CANARY;

long sys_nop(void)
{
    return 0;
}

static struct next retry_after(uint64_t ns)
{
    wait_on(NULL, clock_now() + ns, WAIT_THEN_RETRY); /* which may find the time over already */
    return REPEAT_CALL;
}

struct next sys_console_write(const void *bytes, size_t size)
{
    char chunk[CONSOLE_CHUNK];

    size = MIN(size, sizeof(chunk));
    OR_ANSWER(copy_in(caller(), chunk, bytes, size));
    if (serial_send(SERIAL_CONSOLE) > MOST_QUEUED)
        return retry_after(SERIAL_POLL_NS);
    serial_write(SERIAL_CONSOLE, chunk, size);
    return answer(size);
}

struct next sys_console_read(void *bytes, size_t size, deadline_t deadline)
{
    char chunk[CONSOLE_CHUNK];

    OR_ANSWER(require_own_right(RIGHT_CONSOLE));
    size = MIN(size, sizeof(chunk));
    OR_ANSWER(user_check(caller(), bytes, size, true));
    struct next next = console_read(chunk, size, deadline);
    if (next.kind == NEXT_ANSWER && next.value > 0)
        copy_out(caller(), bytes, chunk, (size_t)next.value);
    return next;
}

struct next sys_console_wait_break(uint64_t seen, deadline_t deadline)
{
    return console_wait_break(seen, deadline);
}

struct next sys_log(const char *text, size_t size)
{
    struct cap_group *group = caller();
    char line[LONGEST_LOG_TEXT];
    deadline_t now = clock_now();

    size = MIN(size, sizeof(line));
    OR_ANSWER(copy_in(group, line, text, size));
    if (serial_send(SERIAL_LOG) > MOST_QUEUED)
        return retry_after(SERIAL_POLL_NS);
    /* procmgr reports on behalf of all the others, who would wait with it. */
    if (group->log_paid_at > now + LOG_BURST_NS && require_own_right(RIGHT_SYSTEM))
        return retry_after(LOG_LINE_NS);
    group->log_paid_at = MAX(group->log_paid_at, now) + LOG_LINE_NS;
    /* The brackets keep a process from passing for the kernel, whatever it is named. */
    log_report("[%s] %.*s", group->name, (int)(size - (size && line[size - 1] == '\n')), line);
    return answer(size);
}

/* Adding up takes a step for each connection and thread, which only some may ask for at will. */
static uint64_t count_gate_calls(void)
{
    static uint64_t count;
    static deadline_t fresh_until;
    deadline_t start = clock_now();

    if (start >= fresh_until || !require_own_right(RIGHT_AUDIT)) {
        count = connection_gate_calls();
        fresh_until = start + COUNTING_SHARE * (clock_now() - start);
    }
    return count;
}

long sys_system_info(struct system_info *info)
{
    struct system_info out;

    memset(&out, 0, sizeof(out));
    frames_describe(&out);
    out.available_bytes = account_available(account_of(caller()));
    out.free_keys = place_kinds[PLACEMENT_KERNEL].refused ? 0 : space_free_keys(KERNEL_SPACE);
    out.cpus = cpu_count;
    for_each_process(group)
        out.processes++;
    for_each_thread(thread)
        out.threads++;
    for_each_cpu(cpu)
        for (size_t i = 0; i < sizeof(out.events) / sizeof(uint64_t); i++)
            ((uint64_t *)&out.events)[i] += ((const uint64_t *)&cpu->events)[i];
    out.events.gate_calls = count_gate_calls();
    out.canary_address = (uintptr_t)&canary;
    out.canary_is_intact = canary == CANARY;
    out.scanner_is_off = scanner_is_off;
    format_text(out.domains_refused, REASON_BYTES, "%s",
                place_kinds[PLACEMENT_KERNEL].refused ?: "");
    format_text(out.shared_refused, REASON_BYTES, "%s",
                place_kinds[PLACEMENT_SHARED].refused ?: "");
    format_text(out.vmfunc_refused, REASON_BYTES, "%s", views_refused ?: "");
    return copy_out(caller(), info, &out, sizeof(out));
}

long sys_monitor_info(struct monitor_info *info)
{
    struct monitor_info out;

    confine_describe(&out);
    return copy_out(caller(), info, &out, sizeof(out));
}

long sys_system_audit(void)
{
    TRY(require_own_right(RIGHT_AUDIT));
    pause_space(NULL); /* no CPU is then using its way out of the kernel */
    return (long)audit_system();
}

long sys_power_off(int status)
{
    TRY(require_own_right(RIGHT_SYSTEM));
    power_off(status);
}
