#include <arch/acpi.h>
#include <arch/apic.h>
#include <arch/clock.h>
#include <arch/cpu.h>

#define PM_TIMER_HZ 3579545
#define PM_TIMER_MASK 0xffffff
#define CALIBRATION_COUNTS (PM_TIMER_HZ / 200)
#define SAMPLE_TRIES 8
#define LONGEST_TIMER_NS (NS_PER_SECOND / 2)

#define CMOS_SELECT 0x70
#define CMOS_DATA 0x71
#define RTC_STATUS_A 0x0a
#define RTC_STATUS_B 0x0b
#define RTC_UPDATING 0x80
#define RTC_BINARY 0x04

struct clock clock;

struct sample {
    uint64_t ticks;
    uint32_t pm;
    uint32_t timer;
};

/* The three clocks at one moment: the quickest of a few readings, as a host may preempt any. */
static struct sample take_sample(void)
{
    struct sample best = {0};
    uint64_t least = UINT64_MAX;

    for (int i = 0; i < SAMPLE_TRIES; i++) {
        struct sample sample = {.ticks = rdtsc()};
        sample.pm = inl(acpi.timer_port);
        sample.timer = apic_timer_left();
        uint64_t took = rdtsc() - sample.ticks;
        if (took < least) {
            least = took;
            best = sample;
        }
    }
    return best;
}

static uint8_t cmos(uint8_t index)
{
    outb(CMOS_SELECT, index);
    return inb(CMOS_DATA);
}

static uint64_t rtc_field(uint8_t index)
{
    unsigned value = cmos(index);

    return cmos(RTC_STATUS_B) & RTC_BINARY ? value : (value >> 4) * 10 + (value & 15);
}

static uint64_t read_rtc(void)
{
    for (int i = 0; i < 100000 && (cmos(RTC_STATUS_A) & RTC_UPDATING); i++)
        continue;
    /* Years that begin in March put the leap day last. */
    uint64_t month = (rtc_field(8) + 9) % 12;
    uint64_t year = 2000 + rtc_field(9) - (month >= 10);
    uint64_t days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 +
                    rtc_field(7) - 719469;
    return ((days * 24 + rtc_field(4)) * 60 + rtc_field(2)) * 60 + rtc_field(0);
}

void clock_init(void)
{
    apic_set_timer(UINT32_MAX);
    struct sample first = take_sample();
    while (((inl(acpi.timer_port) - first.pm) & PM_TIMER_MASK) < CALIBRATION_COUNTS)
        for (int i = 0; i < 10000; i++)
            __asm__ volatile("");
    struct sample last = take_sample();
    apic_set_timer(0);

    uint64_t ns = ((last.pm - first.pm) & PM_TIMER_MASK) * NS_PER_SECOND / PM_TIMER_HZ;
    clock.ns_per_tick_q32 = (ns << 32) / (last.ticks - first.ticks);
    clock.timer_counts_per_ns_q32 = ((uint64_t)(first.timer - last.timer) << 32) / ns;
    clock.boot_ticks = last.ticks;
    clock.boot_unix_seconds = read_rtc();
}

/* An early interrupt is harmless and setting the timer is slow, so it only ever moves closer. */
void clock_interrupt_by(deadline_t due)
{
    if (due >= this_cpu->timer_due)
        return;
    deadline_t now = clock_now();
    uint64_t ns = due > now ? MIN(due - now, LONGEST_TIMER_NS) : 0;
    this_cpu->timer_due = now + ns;
    apic_set_timer((uint32_t)(ns * clock.timer_counts_per_ns_q32 >> 32) + 1);
}
