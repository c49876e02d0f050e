#include <cases.h>
#include <chcore/ipc.h>

static const struct system_info read_only = {.cpus = 1};

TEST(an_unknown_number_is_refused)
{
    CHECK_EQ(usys_nop(), 0);
    CHECK_EQ(usys_raw(SYSCALL_COUNT, 0, 0, 0, 0), -ENOSYS);
    CHECK_EQ(usys_raw(1ull << 32 | SYS_nop, 0, 0, 0, 0), -ENOSYS);
    CHECK_EQ(usys_raw(~0ull, 0, 0, 0, 0), -ENOSYS);
    CHECK_EQ(usys_raw(SYSCALL_IPC + MAX_ENDPOINTS - 1, 0, 0, 0, 0), -ENOTCONN);
    CHECK_EQ(usys_raw(SYSCALL_IPC + MAX_ENDPOINTS - 2, 0, 0, 0, 0), -ENOTCONN);
}

TEST(a_bad_pointer_is_refused)
{
    const uintptr_t bad[] = {
        0,
        slot_base(),
        slot_base() + SLOT_BYTES - 8,
        slot_base() + SLOT_SYSCALL,
        (1ull << SLOT_SHIFT) + SLOT_IMAGE, /* procmgr's */
        (uintptr_t)test_a_bad_pointer_is_refused,
        thread_area(),
        0x0000800000000000,
        0xffff800000200000,
        0xffffffffc0006000,
        ~0ull - 7,
    };

    for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++) {
        CHECK_EQ(usys_system_info((void *)bad[i]), -EFAULT);
        CHECK_EQ(usys_console_write((void *)bad[i], 16), -EFAULT);
        CHECK_EQ(usys_vmspace_map(CAP_SELF_VMSPACE, (void *)bad[i]), -EFAULT);
    }
    CHECK_EQ(usys_system_info((void *)&read_only), -EFAULT);
}

TEST(a_result_that_does_not_fit_is_not_half_written)
{
    struct map_request request = {
        .size = PAGE_BYTES, .pmo = PMO_ANONYMOUS, .flags = VM_READ | VM_WRITE};
    uint64_t *last = (uint64_t *)(usys_vmspace_map(CAP_SELF_VMSPACE, &request) + PAGE_BYTES) - 1;

    CHECK_EQ(usys_system_info((void *)last), -EFAULT);
    CHECK_EQ(*last, 0);
}

TEST(a_bad_capability_is_refused)
{
    static const cap_t bad[] = {-1, MAX_CAPS - 1, MAX_CAPS, INT32_MAX, INT32_MIN};
    struct process_info info;

    for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++) {
        CHECK_EQ(usys_cap_close(bad[i]), -EBADF);
        CHECK_EQ(usys_notify(bad[i]), -EBADF);
    }
    CHECK_EQ(usys_notify(CAP_SELF), -EBADF);
    CHECK_EQ(usys_cap_close(CAP_SELF), -EPERM);
    CHECK_EQ(usys_cap_group_info(CAP_FIRST_GIVEN, &info), -EACCES);
    CHECK_EQ(usys_cap_group_kill(CAP_FIRST_GIVEN, 0), -EACCES);
}

TEST(no_process_can_raise_its_own_rights)
{
    cap_t copy = (cap_t)usys_cap_copy(CAP_SELF, CAP_SELF, RIGHTS_ALL);

    CHECK_EQ(usys_cap_group_migrate(CAP_SELF, PLACEMENT_KERNEL, NULL), -EACCES);
    CHECK_EQ(usys_cap_group_migrate(copy, PLACEMENT_KERNEL, NULL), -EACCES);
    CHECK_EQ(usys_cap_group_twin(CAP_SELF, NULL), -EACCES);
    CHECK_EQ(usys_cap_group_create("x", 1, -1), -EPERM);
    CHECK_EQ(usys_irq_create(8), -EPERM);
    CHECK_EQ(usys_power_off(0), -EPERM);
    usys_cap_close(copy);
}

TEST(an_entry_point_must_be_own_code)
{
    const uintptr_t bad[] = {0, (uintptr_t)&read_only, slot_base() + SLOT_SYSCALL,
                             0xffffffff80201000};

    for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++) {
        CHECK_EQ(usys_thread_create(bad[i], 0), -EFAULT);
        CHECK_EQ(usys_ipc_register_server(bad[i], 0), -EFAULT);
    }
}

TEST(running_out_of_capabilities_is_an_error)
{
    static cap_t caps[MAX_CAPS];
    size_t count = 0;

    while ((caps[count] = (cap_t)usys_notification_create()) >= 0)
        count++;
    CHECK_EQ(caps[count], -EMFILE);
    CHECK_EQ(caps[count - 1], MAX_CAPS - 1);
    while (count)
        usys_cap_close(caps[--count]);
}
