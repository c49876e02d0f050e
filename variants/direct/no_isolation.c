/*
 * The kernel that the boot option domains=direct selects, as the baseline of the evaluation. Its
 * gates are plain calls and every key stays open. It is built from the trusted kernel's own files,
 * and the linker puts each __wrap_ function here in the place of its namesake.
 */
#include <arch/log.h>
#include <gate.h>
#include <lib/options.h>
#include <place/confine.h>
#include <place/views.h>
#include <trap/who.h>

__typeof__(cpu_patch_entry_code) __wrap_cpu_patch_entry_code, __real_cpu_patch_entry_code;
__typeof__(confine_announce) __wrap_confine_announce, __real_confine_announce;
__typeof__(who_runs) __wrap_who_runs, __real_who_runs;

void __wrap_cpu_patch_entry_code(bool uses_keys __attribute__((unused)))
{
    __real_cpu_patch_entry_code(false);
}

void __wrap_confine_announce(char *problem, size_t size)
{
    views_refused = place_kinds[PLACEMENT_SHARED].refused =
        "the boot option domains=direct has no keys";
    if (cpu_why_no_domains()) {
        place_kinds[PLACEMENT_KERNEL].refused = problem;
        log_line("everything runs in ring 3, because %s", problem);
        return;
    }
    format_text(problem, size, "the boot option domains=direct opens every key");
    log_line("NO ISOLATION: %s, and gates are plain calls", problem);
}

/* PKRU is always 0 here, so only the stack says who runs. */
struct sighting __wrap_who_runs(struct space *space, const struct iret_frame *frame, uint32_t pkru)
{
    const struct cap_group *owner = space_member_at(space, frame->rsp);

    return __real_who_runs(space, frame, owner ? gate_pkru(owner->place.key) : pkru);
}
