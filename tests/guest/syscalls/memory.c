#include <cases.h>
#include <chcore/syscall.h>
#include <info.h>

#define MIB (1ul << 20)
#define READ_WRITE (VM_READ | VM_WRITE)

static long map(uintptr_t address, size_t size, uint32_t flags)
{
    struct map_request request = {address, size, .pmo = PMO_ANONYMOUS, .flags = flags};

    return usys_vmspace_map(CAP_SELF_VMSPACE, &request);
}

static long unmap(const char *address, size_t size)
{
    return usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)address, size);
}

static long resident(void)
{
    return (long)own_info().resident_bytes;
}

static long available(void)
{
    return (long)system_now().available_bytes;
}

static bool is_mapped(const char *address)
{
    return usys_futex_wake((const uint32_t *)address, 0) != -EFAULT;
}

TEST(pages_come_on_first_touch_and_large_where_they_can)
{
    long before = resident();
    volatile char *large = (char *)map(0, 8 * MIB, READ_WRITE);
    volatile char *small = (char *)map(0, 8 * MIB, READ_WRITE | VM_SMALL_PAGES);

    CHECK_EQ(resident(), before);
    CHECK_EQ(small[3 * MIB], 0);
    CHECK(resident() > before && resident() <= before + 3l * PAGE_BYTES);
    CHECK_EQ(large[3 * MIB], 0);
    CHECK_EQ((resident() - before) / LARGE_PAGE_BYTES, 1);
    CHECK_EQ(unmap((char *)large, 8 * MIB), 0);
    CHECK_EQ(unmap((char *)small, 8 * MIB), 0);
    CHECK_EQ(resident(), before);
}

TEST(mappings_have_guard_pages)
{
    char *first = (char *)map(0, PAGE_BYTES, READ_WRITE);
    char *second = (char *)map(0, PAGE_BYTES, READ_WRITE);

    CHECK(is_mapped(first) && is_mapped(second));
    CHECK(!is_mapped(first + PAGE_BYTES) && !is_mapped(second - PAGE_BYTES));
    unmap(first, PAGE_BYTES);
    unmap(second, PAGE_BYTES);
}

TEST(a_hole_can_be_cut_in_a_large_page)
{
    long before = available();
    char *memory = (char *)map(0, 4 * MIB, READ_WRITE);
    char *hole = memory + MIB;

    memset(memory, 7, 4 * MIB);
    CHECK_EQ(unmap(hole, PAGE_BYTES), 0);
    CHECK(!is_mapped(hole));
    CHECK_EQ(hole[-1] + hole[PAGE_BYTES], 14);
    CHECK_EQ(map((uintptr_t)hole, 2ul * PAGE_BYTES, READ_WRITE), -EEXIST);
    CHECK_EQ(map((uintptr_t)hole, PAGE_BYTES, READ_WRITE), (long)hole);
    CHECK_EQ(*hole, 0);
    CHECK_EQ(unmap(memory, 4 * MIB), 0);
    CHECK_EQ(available(), before);
}

TEST(exhausted_memory_is_an_error_and_what_was_promised_is_there)
{
    static char *blocks[MAX_REGIONS];
    long before = available();
    size_t count = 0;
    long result;

    CHECK_EQ(map(0, ~0ul, READ_WRITE), -ENOMEM);
    CHECK_EQ(usys_pmo_create((size_t)before + MIB), -ENOMEM);
    CHECK_EQ(available(), before);
    while ((result = map(0, 2 * MIB, READ_WRITE)) > 0)
        blocks[count++] = (char *)result;
    CHECK_EQ(result, -ENOMEM);
    CHECK(count > 8);
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < 2 * MIB; at += PAGE_BYTES)
            blocks[i][at] = 1;
    while (count)
        unmap(blocks[--count], 2 * MIB);
    CHECK_EQ(available(), before);
}

TEST(a_running_process_gets_no_new_code_and_loses_none)
{
    static const uint8_t ret = 0xc3;
    uintptr_t free_page = slot_base() + SLOT_IMAGE_END - PAGE_BYTES;
    struct load_request code = {free_page, &ret, 1, VM_READ | VM_EXECUTE};
    uintptr_t own_code = (uintptr_t)map & ~(uintptr_t)(PAGE_BYTES - 1);

    CHECK_EQ(map(0, PAGE_BYTES, VM_READ | VM_EXECUTE), -EPERM);
    CHECK_EQ(usys_vmspace_load(CAP_SELF_VMSPACE, &code), -EPERM);
    CHECK_EQ(unmap((char *)own_code, PAGE_BYTES), -EPERM);
    CHECK_EQ(map(own_code, PAGE_BYTES, READ_WRITE), -EEXIST);
}

TEST(the_kernels_parts_of_a_slot_cannot_be_mapped_or_unmapped)
{
    const uintptr_t places[] = {slot_base(),
                                slot_base() + SLOT_HANDLERS,
                                slot_base() + SLOT_SYSCALL,
                                slot_base() + SLOT_ENTRIES,
                                thread_area() + AREA_RECORD,
                                slot_base() + SLOT_BYTES + SLOT_IMAGE,
                                PAGE_BYTES};

    for (size_t i = 0; i < sizeof(places) / sizeof(*places); i++) {
        CHECK_EQ(map(places[i], PAGE_BYTES, READ_WRITE), -EINVAL);
        CHECK_EQ(unmap((char *)places[i], PAGE_BYTES), -EINVAL);
    }
    CHECK_EQ(usys_system_audit(), 0);
}
