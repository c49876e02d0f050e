#include <arch/log.h>
#include <arch/multiboot.h>
#include <arch/smp.h>
#include <lib/options.h>
#include <mm/page_table.h>
#include <mm/roots.h>
#include <mm/space.h>
#include <place/views.h>

#define LEAST_MEMORY (120ul << 20) /* the views' tables and pools take about 12 MiB */
#define WINDOW_BYTES ((uint64_t)MONITOR_WINDOWS * PAGE_BYTES)
#define POOL_BYTES ((uint64_t)MONITOR_VIEWS * PAGE_BYTES)
#define TIMINGS 32

_Static_assert(MONITOR_VIEWS == MAX_SPACES, "a space's number is its view's");

void probe_view(uint32_t view); /* arch/probe.S */

const char *views_refused;

void views_reserve(struct monitor_views *views, uint64_t limit)
{
    if (boot_option_is("vmfunc=off"))
        views_refused = "the boot option vmfunc=off says so";
    else if (!monitor_offers_views())
        views_refused = "this CPU has no VMFUNC";
    else if (boot_info.memory_end < LEAST_MEMORY)
        views_refused = "its tables need a machine with 128 MiB";
    if (views_refused)
        return;
    views->windows = ALIGN_UP(multiboot_claim(2 * WINDOW_BYTES, limit), WINDOW_BYTES);
    views->pools = multiboot_claim(MONITOR_WINDOWS * POOL_BYTES, limit);
}

/* Any view can be reached with a false index, so every root table lets a trap into the kernel. */
static void fill_pools(uint64_t *roots)
{
    memset(roots, 0, MONITOR_WINDOWS * POOL_BYTES);
    for (size_t i = 0; i < (size_t)MONITOR_WINDOWS * MONITOR_VIEWS; i++) {
        uint64_t *root = roots + i * TABLE_ENTRIES;
        roots_fill_user(root);
        root[ROOT_SELF_INDEX] = physical_of(root) | PTE_LEAF | PTE_NO_EXECUTE;
        root[ROOT_SPACE_INDEX] = (uintptr_t)&spaces[i % MONITOR_VIEWS];
    }
}

static void check_this_cpu(void)
{
    const volatile uint64_t *window = virtual_of(view_window);

    for (uint32_t view = MONITOR_VIEWS; view--;) {
        probe_view(view);
        if (window[ROOT_SPACE_INDEX] != (uintptr_t)&spaces[view])
            views_refused = "a view does not show its own root table";
    }
}

/*
 * A round trip has two VMFUNCs, where the kernel's path has four CR3 writes and much else. Another
 * hypervisor may emulate VMFUNC, and it then costs far more than all of that.
 */
static bool is_cheaper_than_the_kernel(void)
{
    uint64_t by_views = UINT64_MAX, by_kernel = UINT64_MAX, root = physical_of(this_cpu->root);

    for (int i = 0; i < TIMINGS; i++) {
        uint64_t start = rdtsc();
        probe_view(1);
        probe_view(0);
        uint64_t middle = rdtsc();
        for (int write = 0; write < 4; write++)
            boot_load_root(root);
        by_kernel = MIN(by_kernel, rdtsc() - middle);
        by_views = MIN(by_views, middle - start);
    }
    return by_views <= by_kernel;
}

void views_start(const struct monitor_views *views, bool is_launched)
{
    if (!views_refused && (!is_launched || !views->pools || !(cpu_offers & USES_FS)))
        views_refused = "it needs the monitor";
    if (!views_refused) {
        fill_pools(virtual_of(views->pools));
        view_window = views->windows;
        smp_run_on_each(check_this_cpu);
    }
    if (!views_refused && !boot_option_is("vmfunc=on") && !is_cheaper_than_the_kernel())
        views_refused = "it is slower than the kernel's path on this machine";
    if (!views_refused) {
        view_roots = virtual_of(views->pools);
        log_line("VMFUNC carries calls between spaces");
    } else if (views->pools || boot_option_is("vmfunc=on")) {
        log_line("VMFUNC carries no calls, because %s", views_refused);
    }
}
