/* The kernel's device calls. Only the first process may make them, so this runs as procmgr. */
#include <cases.h>
#include <info.h>

#include <chcore/lock.h>

#define MS 1000000ULL
#define KEYBOARD_LINE 1
#define CONSOLE_LINE 4
#define MSI_VECTORS 11

static void *map(long pmo, size_t size)
{
    struct map_request request = {.size = size, .pmo = (cap_t)pmo, .flags = VM_READ | VM_WRITE};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    return address < 0 ? NULL : (void *)address;
}

TEST(device_memory_is_never_ram_or_an_interrupt_controller)
{
    uint64_t ram = 0;
    long dma = usys_pmo_create_dma(PAGE_BYTES, &ram);

    REQUIRE(dma >= 0);
    const uint64_t refused[] = {0, 0xb8000, 0x100000, ram, 0xfec00000, 0xfee00000, 0xfffff000};
    for (size_t i = 0; i < sizeof(refused) / sizeof(*refused); i++)
        CHECK_EQ(usys_pmo_create_device(refused[i], PAGE_BYTES), -EACCES);
    for (uint64_t at = 0; at < 512ul << 20; at += 64ul * PAGE_BYTES)
        CHECK_EQ(usys_pmo_create_device(at, PAGE_BYTES), -EACCES);
    CHECK_EQ(usys_pmo_create_device(0xfebff000, 2ul * PAGE_BYTES), -EACCES);
    usys_cap_close((cap_t)dma);
}

TEST(device_memory_needs_whole_pages_that_exist)
{
    CHECK_EQ(usys_pmo_create_device(0xfe000000, 0), -EINVAL);
    CHECK_EQ(usys_pmo_create_device(0xfe000001, PAGE_BYTES), -EINVAL);
    CHECK_EQ(usys_pmo_create_device(0xfe000000, 1), -EINVAL);
    CHECK_EQ(usys_pmo_create_device(1ul << 52, PAGE_BYTES), -EINVAL);
    CHECK_EQ(usys_pmo_create_device(0xfe000000, -0xfe000000ul), -EINVAL);
}

TEST(registers_can_be_read_but_are_no_buffer_for_the_kernel)
{
    struct pci_space space = {0};

    REQUIRE(usys_pci_space(&space) == 0);
    uint32_t *host_bridge = map(usys_pmo_create_device(space.physical, PAGE_BYTES), PAGE_BYTES);
    REQUIRE(host_bridge);
    CHECK_EQ(usys_log((const char *)host_bridge, 4), -EFAULT); /* before the first touch */
    CHECK_EQ(*(volatile uint16_t *)host_bridge, 0x8086);
    CHECK_EQ(usys_log((const char *)host_bridge, 4), -EFAULT);
    CHECK_EQ(usys_system_info((struct system_info *)host_bridge), -EFAULT);
    CHECK_EQ(usys_futex_wait(host_bridge, 0, DEADLINE_NOW, 0), -EFAULT);
    CHECK_EQ(usys_system_audit(), 0);
}

TEST(dma_memory_is_zeroed_and_lasts_as_long_as_its_mapping)
{
    const size_t size = 1 << 20;
    uint64_t physical = 0;

    for (int round = 0; round < 2; round++) {
        uint64_t before = system_now().free_bytes;
        long pmo = usys_pmo_create_dma(size, &physical);
        char *bytes = map(pmo, size);
        REQUIRE(bytes);
        CHECK(physical && physical % PAGE_BYTES == 0);
        CHECK(!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
        memset(bytes, 0xa5, size);
        usys_cap_close((cap_t)pmo);
        CHECK(system_now().free_bytes <= before - size);
        usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)bytes, size);
        CHECK(system_now().free_bytes > before - size / 16);
    }
    CHECK_EQ(usys_pmo_create_dma(0, &physical), -EINVAL);
    CHECK_EQ(usys_pmo_create_dma(DMA_MAX_BYTES + 1, &physical), -EINVAL);
    CHECK_EQ(usys_pmo_create_dma(PAGE_BYTES, NULL), -EFAULT);
}

TEST(each_msi_has_its_own_vector_until_it_is_closed)
{
    struct msi_message message = {0};
    cap_t irqs[MSI_VECTORS];
    uint64_t vectors = 0;

    CHECK_EQ(usys_irq_create_msi(NULL), -EFAULT);
    for (int i = 0; i < MSI_VECTORS; i++) {
        irqs[i] = (cap_t)usys_irq_create_msi(&message);
        REQUIRE(irqs[i] >= 0 && message.data < 64);
        CHECK_EQ(message.address >> 20, 0xfee);
        vectors |= 1ul << message.data;
    }
    CHECK_EQ(__builtin_popcountl(vectors), MSI_VECTORS);
    CHECK_EQ(usys_irq_create_msi(&message), -ENOSPC);
    CHECK_EQ(usys_irq_wait(irqs[0], deadline_after(MS)), -ETIMEDOUT);
    for (int i = 0; i < MSI_VECTORS; i++)
        usys_cap_close(irqs[i]);
    CHECK_EQ(usys_cap_close((cap_t)usys_irq_create_msi(&message)), 0);
}

TEST(a_line_has_one_owner)
{
    long irq = usys_irq_create(KEYBOARD_LINE);

    REQUIRE(irq >= 0);
    CHECK_EQ(usys_irq_create(KEYBOARD_LINE), -EBUSY);
    CHECK_EQ(usys_irq_create(CONSOLE_LINE), -EBUSY);
    CHECK_EQ(usys_irq_create(16), -EINVAL);
    CHECK_EQ(usys_irq_wait(CAP_SELF, DEADLINE_NOW), -EBADF);
    CHECK_EQ(usys_cap_close((cap_t)irq), 0);
    CHECK_EQ(usys_cap_close((cap_t)usys_irq_create(KEYBOARD_LINE)), 0);
}

int main(int argc, char **argv)
{
    int status = run_tests(argc, argv);

    fflush(stdout);
    return (int)usys_power_off(status);
}
