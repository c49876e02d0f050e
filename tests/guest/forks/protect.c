#include "support.h"

TEST(mprotect_takes_access_away_and_keeps_the_contents)
{
    volatile char *pages = mmap(NULL, 4 * MIB, READ_WRITE, PRIVATE, -1, 0);
    void *middle = (char *)pages + PAGE;

    pages[0] = pages[PAGE] = pages[2 * PAGE] = 5;
    CHECK_EQ(mprotect(middle, 1, PROT_READ), 0);
    CHECK_EQ(usys_system_info(middle), -EFAULT);
    CRASHES(CHECK_EQ(pages[PAGE], 5), pages[PAGE] = 6);
    CHECK_EQ(mprotect(middle, PAGE, PROT_NONE), 0);
    CHECK_EQ(usys_futex_wake(middle, 1), -EFAULT);
    CRASHES((void)pages[PAGE]);
    IN_CHILD(CHECK(!mprotect(middle, PAGE, READ_WRITE) && pages[PAGE]++ == 5));
    CHECK(++pages[0] == 6 && ++pages[2 * PAGE] == 6);
    CHECK(mprotect(middle, PAGE, READ_WRITE) == 0 && pages[PAGE]++ == 5);
    munmap((void *)pages, 4 * MIB);
}

TEST(mprotect_reaches_the_end_of_a_long_range)
{
    char *pages = memset(mmap(NULL, 20 * MIB, READ_WRITE, SHARED, -1, 0), 1, 20 * MIB);

    CHECK_EQ(mprotect(pages, 20 * MIB, PROT_READ), 0);
    CHECK_EQ(usys_system_info((void *)(pages + 20 * MIB - PAGE)), -EFAULT);
    munmap(pages, 20 * MIB);
}

TEST(protecting_page_after_page_uses_up_no_regions)
{
    char *pages = mmap(NULL, PAGE * 2 * MAX_REGIONS, PROT_NONE, PRIVATE, -1, 0);

    for (size_t i = 0; i < 2UL * MAX_REGIONS; i++)
        REQUIRE(mprotect(pages + i * PAGE, PAGE, READ_WRITE) == 0);
    munmap(pages, PAGE * 2 * MAX_REGIONS);
}

TEST(a_reservation_is_promised_memory_only_when_it_gets_access)
{
    size_t size = 2 * system_now().available_bytes;
    char *pages = mmap(NULL, size, PROT_NONE, PRIVATE, -1, 0);

    REQUIRE(pages != MAP_FAILED);
    CHECK_FAILS(mprotect(pages, size, PROT_READ), ENOMEM);
    CHECK(mprotect(pages + MIB, MIB, READ_WRITE) == 0 && pages[MIB]++ == 0);
    IN_CHILD(CHECK_EQ(pages[MIB], 1));
    CHECK_EQ(munmap(pages, size), 0);
    CHECK_FAILS(mprotect(pages, PAGE, PROT_READ), ENOMEM);
}

TEST(mprotect_makes_no_code_and_grants_no_right)
{
    void *code = (void *)((uintptr_t)status_of & ~(PAGE - 1));
    cap_t pmo = (cap_t)usys_pmo_create(PAGE);
    void *page = (void *)usys_vmspace_map(
        CAP_SELF_VMSPACE, &(struct map_request){.size = PAGE, .pmo = pmo, .flags = VM_READ});

    CHECK_FAILS(mprotect(code, PAGE, READ_WRITE), EACCES);
    CHECK_FAILS(mprotect(page, PAGE, READ_WRITE), EACCES);
    CHECK_FAILS(mprotect(page, PAGE, PROT_READ | PROT_EXEC), ENOTSUP);
    CHECK_EQ(usys_vmspace_protect((uintptr_t)page, PAGE, VM_READ | VM_EXECUTE, 0), -EINVAL);
    CHECK_FAILS(mprotect((void *)process_page(), PAGE, READ_WRITE), ENOMEM);
    CHECK_FAILS(mprotect((char *)page + 1, PAGE, PROT_READ), EINVAL);
    usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)page, PAGE);
    usys_cap_close(pmo);
}
