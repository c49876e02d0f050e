/*
 * Interrupts on an ISA line. Only the first process may claim one, so this runs as procmgr.
 *
 * No process can reach an ISA device's ports. QEMU's `edu` device stands in: a write to its memory
 * raises its PCI pin, which the firmware has steered to an ISA line.
 */
#include <cases.h>

#include <chcore/lock.h>

#define SOON_NS 20000000
#define PATIENCE_NS 20000000000ull
#define KEYBOARD_LINE 1

#define DEVICES_ON_A_BUS 32
#define DEVICE_WORDS (8 * PAGE_BYTES / sizeof(uint32_t))
#define EDU_ID 0x11e81234

/* In words: of a device's configuration, and of edu's registers. */
enum {
    PCI_ID = 0x00 / 4,
    PCI_BAR_0 = 0x10 / 4,
    PCI_INTERRUPT_LINE = 0x3c / 4,
    EDU_RAISE = 0x60 / 4,
    EDU_ACKNOWLEDGE = 0x64 / 4,
};

static volatile uint32_t *edu;
static uint32_t line;

static volatile uint32_t *map_device(uint64_t physical, size_t size)
{
    struct map_request request = {.size = size,
                                  .pmo = (cap_t)usys_pmo_create_device(physical, size),
                                  .flags = VM_READ | VM_WRITE};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    return address < 0 ? NULL : (volatile uint32_t *)address;
}

static void find_edu(void)
{
    struct pci_space space = {0};

    usys_pci_space(&space);
    volatile uint32_t *device =
        map_device(space.physical, DEVICES_ON_A_BUS * DEVICE_WORDS * sizeof(uint32_t));
    for (int i = 0; device && i < DEVICES_ON_A_BUS; i++, device += DEVICE_WORDS) {
        if (device[PCI_ID] == EDU_ID) {
            line = device[PCI_INTERRUPT_LINE] & 0xff;
            edu = map_device(device[PCI_BAR_0] & ~0xfu, PAGE_BYTES);
        }
    }
}

static void pulse(void)
{
    edu[EDU_RAISE] = 1;
    edu[EDU_ACKNOWLEDGE] = 1;
}

static void pulse_soon(uintptr_t unused)
{
    (void)unused;
    usys_sleep(deadline_after(SOON_NS));
    pulse();
    usys_thread_exit();
}

static long wait_for(cap_t irq, uint64_t nanoseconds)
{
    return usys_irq_wait(irq, deadline_after(nanoseconds));
}

TEST(an_interrupt_wakes_the_thread_that_waits_on_its_line_only)
{
    cap_t irq = (cap_t)usys_irq_create(line);
    cap_t other = (cap_t)usys_irq_create(KEYBOARD_LINE);

    CHECK_EQ(wait_for(irq, SOON_NS), -ETIMEDOUT);
    for (int round = 0; round < 3; round++) {
        cap_t thread = (cap_t)usys_thread_create((uintptr_t)pulse_soon, 0);
        CHECK_EQ(wait_for(irq, PATIENCE_NS), 0);
        usys_thread_join(thread, DEADLINE_NEVER);
        usys_cap_close(thread);
    }
    CHECK_EQ(wait_for(irq, SOON_NS), -ETIMEDOUT);
    CHECK_EQ(wait_for(other, SOON_NS), -ETIMEDOUT);
    usys_cap_close(irq);
    usys_cap_close(other);
}

TEST(interrupts_that_nobody_waits_for_are_kept_as_one)
{
    cap_t irq = (cap_t)usys_irq_create(line);

    for (int round = 0; round < 2; round++) {
        pulse();
        usys_sleep(deadline_after(SOON_NS));
    }
    CHECK_EQ(wait_for(irq, PATIENCE_NS), 0);
    CHECK_EQ(wait_for(irq, SOON_NS), -ETIMEDOUT);
    usys_cap_close(irq);
}

TEST(a_lines_next_owner_hears_nothing_from_before_its_time)
{
    usys_cap_close((cap_t)usys_irq_create(line));
    pulse();
    usys_sleep(deadline_after(SOON_NS));

    cap_t irq = (cap_t)usys_irq_create(line);
    CHECK_EQ(wait_for(irq, SOON_NS), -ETIMEDOUT);
    pulse();
    CHECK_EQ(wait_for(irq, PATIENCE_NS), 0);
    usys_cap_close(irq);
}

int main(int argc, char **argv)
{
    find_edu();
    if (!edu)
        puts("this machine has no edu device");

    int status = edu ? run_tests(argc, argv) : 1;
    fflush(stdout);
    return (int)usys_power_off(status);
}
