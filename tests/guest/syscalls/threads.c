#include <cases.h>
#include <chcore/lock.h>

#define MS 1000000ull

static volatile uint32_t word;
static volatile uintptr_t first_local;

static cap_t start(void (*entry)(uintptr_t), uintptr_t argument)
{
    return (cap_t)usys_thread_create((uintptr_t)entry, argument);
}

static void finish(cap_t thread)
{
    CHECK_EQ(usys_thread_join(thread, DEADLINE_NEVER), 0);
    usys_cap_close(thread);
}

static void spin_until_set(uintptr_t value)
{
    word = 1;
    while (word != value)
        continue;
    usys_thread_exit();
}

TEST(a_thread_that_never_yields_is_preempted)
{
    word = 0;
    cap_t thread = start(spin_until_set, 2);
    while (word != 1)
        continue;
    CHECK_EQ(usys_thread_join(thread, DEADLINE_NOW), -ETIMEDOUT);
    word = 2;
    finish(thread);
}

TEST(no_wait_ends_before_its_deadline)
{
    cap_t notification = (cap_t)usys_notification_create();
    deadline_t deadline = deadline_after(15 * MS);

    CHECK_EQ(usys_sleep(deadline), 0);
    CHECK(clock_now() >= deadline);
    deadline = deadline_after(15 * MS);
    CHECK_EQ(usys_futex_wait((uint32_t *)&word, word, deadline, 0), -ETIMEDOUT);
    CHECK(clock_now() >= deadline);
    deadline = deadline_after(15 * MS);
    CHECK_EQ(usys_notification_wait(notification, deadline), -ETIMEDOUT);
    CHECK(clock_now() >= deadline);
    CHECK_EQ(usys_futex_wait((uint32_t *)&word, word + 1, DEADLINE_NEVER, 0), -EAGAIN);
    usys_cap_close(notification);
}

TEST(a_notification_counts)
{
    cap_t notification = (cap_t)usys_notification_create();

    usys_notify(notification);
    usys_notify(notification);
    CHECK_EQ(usys_notification_wait(notification, DEADLINE_NOW), 0);
    CHECK_EQ(usys_notification_wait(notification, DEADLINE_NOW), 0);
    CHECK_EQ(usys_notification_wait(notification, DEADLINE_NOW), -ETIMEDOUT);
    usys_cap_close(notification);
}

static void wait_on_word(uintptr_t address)
{
    usys_futex_wait((uint32_t *)address, 0, DEADLINE_NEVER, 0);
    usys_thread_exit();
}

TEST(a_futex_on_a_pmo_is_the_same_in_every_mapping)
{
    struct map_request request = {
        .size = PAGE_BYTES, .pmo = (cap_t)usys_pmo_create(PAGE_BYTES), .flags = VM_READ};
    long here = usys_vmspace_map(CAP_SELF_VMSPACE, &request);
    long there = usys_vmspace_map(CAP_SELF_VMSPACE, &request);
    cap_t thread = start(wait_on_word, (uintptr_t)here);

    CHECK(here != there);
    while (usys_futex_wake((uint32_t *)there, 1) == 0)
        usys_yield();
    finish(thread);
}

/* The kernel remembers where the word of a thread's last wait lies. */
TEST(a_futex_follows_its_address_to_new_memory)
{
    struct map_request request = {
        .size = PAGE_BYTES, .pmo = (cap_t)usys_pmo_create(PAGE_BYTES), .flags = VM_READ | VM_WRITE};
    uint32_t *place = (uint32_t *)usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    *place = 1;
    CHECK_EQ(usys_futex_wait(place, 1, 0, 0), -ETIMEDOUT);
    CHECK_EQ(usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)place, PAGE_BYTES), 0);
    CHECK_EQ(usys_futex_wait(place, 1, 0, 0), -EFAULT);
    request.address = (uintptr_t)place;
    request.pmo = PMO_ANONYMOUS;
    CHECK_EQ(usys_vmspace_map(CAP_SELF_VMSPACE, &request), (long)place);
    CHECK_EQ(usys_futex_wait(place, 1, 0, 0), -EAGAIN);
    CHECK_EQ(usys_futex_wait(place, 0, 0, 0), -ETIMEDOUT);
}

static void mark_locals(uintptr_t unused)
{
    uintptr_t *local = (uintptr_t *)(thread_area() + AREA_LOCAL);

    (void)unused;
    first_local = *local;
    *local = 99;
    word = thread_index();
    usys_thread_exit();
}

TEST(a_reused_index_starts_clean)
{
    finish(start(mark_locals, 0));
    uint32_t index = word;
    finish(start(mark_locals, 0));
    CHECK_EQ(word, index);
    CHECK_EQ(first_local, 0);
}

static void wait_for_bell(uintptr_t bell)
{
    usys_notification_wait((cap_t)bell, DEADLINE_NEVER);
    usys_thread_exit();
}

TEST(running_out_of_threads_is_an_error)
{
    static cap_t threads[MAX_THREADS];
    cap_t bell = (cap_t)usys_notification_create();
    size_t count = 0;

    while ((threads[count] = start(wait_for_bell, (uintptr_t)bell)) >= 0)
        count++;
    CHECK_EQ(threads[count], -EAGAIN);
    CHECK_EQ(count, MAX_THREADS_PER_PROCESS - 1);
    for (size_t i = 0; i < count; i++)
        usys_notify(bell);
    while (count)
        finish(threads[--count]);
    usys_cap_close(bell);
}
