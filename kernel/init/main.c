/* Booting, from the first C to the first process. */
#include <arch/acpi.h>
#include <arch/apic.h>
#include <arch/clock.h>
#include <arch/log.h>
#include <arch/multiboot.h>
#include <arch/power.h>
#include <arch/serial.h>
#include <arch/smp.h>
#include <init/init.h>
#include <lib/options.h>
#include <mm/roots.h>
#include <object/trace.h>
#include <place/boot_check.h>
#include <place/confine.h>
#include <place/move.h>
#include <sched/futex.h>
#include <sched/sched.h>
#include <trap/resume.h>

#define BOOT_MAP_END 0x100000000 /* how far boot/entry.S maps */

static void add_memory(uint64_t from, uint64_t to)
{
    for (size_t i = 0; i < boot_info.free_count; i++)
        frames_add(MAX(boot_info.free[i].start, from), MIN(boot_info.free[i].end, to));
}

static void start_memory(void)
{
    uint64_t end = boot_info.memory_end;

    confine_reserve(BOOT_MAP_END);
    if (boot_option_is("trace=on"))
        trace_begin(virtual_of(multiboot_claim(TRACE_BYTES, BOOT_MAP_END)));
    frames_init(virtual_of(multiboot_claim(frames_array_bytes(end), BOOT_MAP_END)), end);
    add_memory(0, BOOT_MAP_END);
    roots_init(MAX(end, BOOT_MAP_END)); /* firmware may put its tables anywhere below that */
    add_memory(BOOT_MAP_END, end);
}

static void print_banner(void)
{
    struct system_info info;

    frames_describe(&info);
    log_line("ChCore with UnderBridge: %u CPU%s, %lu MiB", cpu_count, cpu_count == 1 ? "" : "s",
             info.total_bytes >> 20);
    if (scanner_is_off)
        log_line("UNCONFINED: the scanner is off, so a domain can take every key");
}

static void check_tags(void)
{
    tlb_is_tagged = tlb_is_tagged && check_stale_entries_go();
}

/* After the launch, so that the TLB is tried as the monitor leaves it. */
static void choose_tags(void)
{
    tlb_is_tagged = read_cr(4) & CR4_PCIDE;
    if (tlb_is_tagged) {
        smp_run_on_each(check_tags);
        log_line(tlb_is_tagged ? "PCID is on"
                               : "PCID stays off, because the TLB kept a stale entry");
    } else if (boot_option_is("pcid=on")) {
        log_line("PCID stays off, because this CPU has none");
    }
}

static _Noreturn void join_in(void)
{
    this_entry->kernel_root |= tlb_is_tagged ? CR3_KEEP_TLB : 0;
    kernel_lock();
    resume(AS_SAVED);
}

_Noreturn void kernel_main(uint32_t information)
{
    const char *problem = multiboot_read(virtual_of(information));

    serial_init();
    if (problem)
        panic("%s", problem);
    scanner_is_off = boot_option_is("scanner=off");
    cpu_patch_entry_code(true);
    start_memory();
    acpi_init(boot_info.rsdp);
    cpus_start_this();
    clock_init();
    cpus_start_others();
    apic_enable_line(CONSOLE_LINE, true);
    apic_enable_line(COM2_LINE, boot_option_is("power=com2"));
    sched_init();
    futex_init();
    print_banner();
    confine_start();
    choose_tags();
    kernel_lock();
    safe_point();
    first_process_start();
    roots_seal();
    smp_release(join_in);
    kernel_unlock();
    join_in();
}
