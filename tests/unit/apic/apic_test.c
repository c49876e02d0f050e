/* Firmware that no emulator of the system tests has: a locked x2APIC, wide IDs, odd tables. */
#include <arch/acpi.h>
#include <arch/apic.h>
#include <arch/cpu.h>
#include <arch/power.h>
#include <lib/options.h>

/* Last, since the host's error numbers must replace the kernel's. */
#include <cases.h>

#define XSDT 0x100
#define FADT 0x200
#define DSDT 0x400
#define MADT 0x500

/* Bits 11 and 10 of IA32_APIC_BASE. */
enum mode {
    DISABLED,
    INVALID,
    XAPIC,
    X2APIC
};

PAGE_ALIGNED char host_memory[PAGE_BYTES], host_cpu[PAGE_BYTES], host_lapic[PAGE_BYTES],
    host_ioapic[PAGE_BYTES];
struct cpu *cpus[MAX_CPUS] = {this_cpu};

static struct {
    enum mode mode;
    bool has_x2apic, can_lock, is_locked;
    uint64_t x2apic[256];
    uint16_t port, word; /* of the last OUTW */
} pc;
static size_t madt_length;

struct cpuid host_cpuid(uint32_t leaf)
{
    return (struct cpuid){.eax = 7,
                          .ecx = leaf == 1 ? (uint32_t)pc.has_x2apic << 21 : 0,
                          .edx = leaf == 7 ? (uint32_t)pc.can_lock << 29 : 0};
}

uint64_t host_rdmsr(uint32_t msr)
{
    if (msr == MSR_APIC_BASE)
        return 0xfee00100 | (uint64_t)pc.mode << 10;
    CHECK(pc.can_lock && (msr == 0x10a || msr == 0xbd));
    return msr == 0x10a ? 1u << 21 : pc.is_locked;
}

/* Each check stands for a #GP: see "x2APIC State Transitions" in Intel's manual, volume 3. */
void host_wrmsr(uint32_t msr, uint64_t value)
{
    enum mode next = value >> 10 & 3;

    CHECK(msr == MSR_APIC_BASE && next != INVALID);
    CHECK(!(pc.mode == DISABLED && next == X2APIC) && !(pc.mode == X2APIC && next == XAPIC));
    CHECK(next == X2APIC ? pc.has_x2apic : !pc.is_locked);
    pc.mode = next;
}

uint32_t x2apic_read(uint32_t msr)
{
    CHECK_EQ(pc.mode, X2APIC);
    return (uint32_t)pc.x2apic[msr - 0x800];
}

void x2apic_write(uint32_t msr, uint64_t value)
{
    CHECK(pc.mode == X2APIC && (msr == 0x830 || value >> 32 == 0));
    pc.x2apic[msr - 0x800] = value;
}

void outb(uint16_t port, uint8_t value)
{
    CHECK((port == 0x21 || port == 0xa1) && value == 0xff); /* masking the old controllers */
}

void outw(uint16_t port, uint16_t value)
{
    pc.port = port;
    pc.word = value;
}

void panic(const char *format, ...)
{
    puts(format);
    __builtin_trap();
}

static void put(size_t at, uint64_t value, size_t size)
{
    memcpy(host_memory + at, &value, size);
}

static void put_header(size_t at, const char *signature, size_t length)
{
    memcpy(host_memory + at, signature, 4);
    put(at + 4, length, 4);
}

static size_t add_entry(uint8_t type, uint8_t length)
{
    size_t at = MADT + madt_length;

    put(at, type | length << 8, 2);
    put_header(MADT, "APIC", madt_length += length);
    return at;
}

static void list_cpu(uint8_t id, bool is_enabled)
{
    put(add_entry(0, 8) + 3, id | is_enabled << 8, 5);
}

static void list_x2apic_cpu(uint32_t id, bool is_enabled)
{
    put(add_entry(9, 16) + 4, id | (uint64_t)is_enabled << 32, 8);
}

/* The FADT has only the wide fields filled in. */
static void switch_on(enum mode mode)
{
    memset(&pc, 0, sizeof(pc));
    memset(&acpi, 0, sizeof(acpi));
    memset(host_memory, 0, sizeof(host_memory));
    pc.mode = mode;
    pc.has_x2apic = true;
    boot_options[0] = '\0';
    put(15, 2, 1);
    put(24, XSDT, 8);
    put_header(XSDT, "XSDT", 52);
    put(XSDT + 36, FADT, 8);
    put(XSDT + 44, MADT, 8);
    put_header(FADT, "FACP", 244);
    put(FADT + 140, DSDT, 8);
    put(FADT + 172 + 4, 0x1804, 8);
    put(FADT + 208 + 4, 0x1808, 8);
    put_header(DSDT, "DSDT", 64);
    memcpy(host_memory + DSDT + 37, "_S5_\x12\x07\x04\x0a\x07", 10);
    madt_length = 44;
    put(add_entry(1, 12) + 4, 0xfec00000, 4);
    list_cpu(0, true);
}

static enum mode boot(void)
{
    acpi_init(host_memory);
    CHECK_EQ(apic_locate(), 0xfee00000);
    apic_start();
    CHECK_EQ(apic_is_x2, pc.mode == X2APIC);
    return pc.mode;
}

TEST(an_apic_that_is_not_locked_ends_in_the_mode_asked_for)
{
    static const enum mode handed_over[] = {DISABLED, XAPIC, X2APIC};

    for (size_t i = 0; i < 6; i++) {
        switch_on(handed_over[i / 2]);
        pc.can_lock = i % 2;
        CHECK_EQ(boot(), XAPIC);
        switch_on(handed_over[i / 2]);
        memcpy(boot_options, "x2apic=on", 10);
        CHECK_EQ(boot(), X2APIC);
    }
}

TEST(a_locked_x2apic_is_used_as_it_is)
{
    switch_on(X2APIC);
    pc.can_lock = pc.is_locked = true;
    pc.x2apic[0x02] = 6;
    CHECK_EQ(boot(), X2APIC);
    CHECK_EQ(this_cpu->apic_id, 6);
    apic_set_timer(1234);
    CHECK_EQ(pc.x2apic[0x38], 1234);
}

TEST(the_option_does_nothing_without_an_x2apic)
{
    switch_on(XAPIC);
    pc.has_x2apic = false;
    memcpy(boot_options, "x2apic=on", 10);
    CHECK_EQ(boot(), XAPIC);
}

TEST(an_id_that_an_xapic_cannot_name_takes_x2apic_mode)
{
    for (uint32_t id = 254; id <= 256; id++) {
        switch_on(X2APIC);
        list_x2apic_cpu(id, true);
        CHECK_EQ(boot(), id == 254 ? XAPIC : X2APIC);
    }
    apic_send(256, VECTOR_POKE);
    CHECK_EQ(pc.x2apic[0x30], 256ul << 32 | 0x4000 | VECTOR_POKE);
}

TEST(each_cpu_that_is_there_counts_once)
{
    switch_on(XAPIC);
    list_cpu(2, false);
    list_cpu(0xff, true);
    list_x2apic_cpu(0, true);
    list_x2apic_cpu(4, true);
    list_x2apic_cpu(300, false);
    list_x2apic_cpu(UINT32_MAX, true);
    list_cpu(4, true);
    CHECK_EQ(boot(), XAPIC);
    CHECK(acpi.cpu_count == 2 && acpi.apic_ids[0] == 0 && acpi.apic_ids[1] == 4);
}

TEST(cpus_that_stay_off_do_not_choose_the_mode)
{
    switch_on(X2APIC);
    for (uint32_t id = 1; id < 100; id++)
        list_x2apic_cpu(4 * id, true);
    CHECK_EQ(boot(), XAPIC);
    CHECK_EQ(acpi.cpu_count, MAX_CPUS);
}

TEST(the_wide_fields_of_the_fadt_are_enough)
{
    switch_on(XAPIC);
    boot();
    acpi_power_off();
    CHECK(acpi.timer_port == 0x1808 && pc.port == 0x1804 && pc.word == (7 << 10 | 1 << 13));
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
