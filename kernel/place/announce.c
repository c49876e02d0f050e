/* What the boot check's result means for placement `kernel`, and the banner's line about it. */
#include <arch/log.h>
#include <lib/options.h>
#include <place/confine.h>

void confine_announce(char *problem, size_t size __attribute__((unused)))
{
    struct place_kind *kind = &place_kinds[PLACEMENT_KERNEL];
    struct monitor_info info;

    confine_describe(&info);
    const char *name = info.backend == MONITOR_SVM ? "SVM" : "VMX";
    if (info.backend != MONITOR_NONE)
        log_line("monitor on %s%s", name,
                 problem[0] ? "" : ": domains are confined (keys and watchdog checked)");
    if (!problem[0])
        return;
    if (!kind->refused && boot_option_is("domains=unconfined")) {
        log_line("domains are UNCONFINED, as the boot option domains=unconfined allows: %s",
                 problem);
        return;
    }
    kind->refused = problem;
    log_line("everything runs in ring 3%s, because %s",
             place_kinds[PLACEMENT_SHARED].refused ? "" : ", with `shared` for `kernel`", problem);
}
