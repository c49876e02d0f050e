/*
 * Takes the place of fs, to use virtio-blk directly. The image has BLOCKS blocks and a few bytes,
 * and every word of a block holds the block's number until it is written.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include <cases.h>

#include <chcore/clock.h>
#include <chcore/device.h>
#include <chcore/process.h>
#include <chcore/proto/block.h>
#include <chcore/service.h>

#define DRIVER "virtio-blk"
#define BLOCKS 1024
#define WORDS (BLOCK_BYTES / sizeof(uint32_t))

static ipc_struct_t disk;
static uint32_t words[BLOCK_LIST_MAX][WORDS];

static long store(const struct block_list *list, uint32_t salt)
{
    for (uint32_t i = 0; i < list->count; i++)
        for (size_t w = 0; w < WORDS; w++)
            words[i][w] = list->blocks[i] + salt;
    struct ipc_payload payload = {.in = words, .in_length = (size_t)list->count * BLOCK_BYTES};
    return block_call_write(&disk, list, NULL, &payload);
}

static long fetch(const struct block_list *list)
{
    struct ipc_payload payload = {.out = words, .out_capacity = (size_t)list->count * BLOCK_BYTES};

    memset(words, 0xee, sizeof(words));
    return block_call_read(&disk, list, NULL, &payload);
}

static bool holds(const struct block_list *list, uint32_t salt)
{
    bool is_right = fetch(list) == 0;

    for (uint32_t i = 0; i < list->count; i++)
        for (size_t w = 0; w < WORDS; w++)
            is_right &= words[i][w] == list->blocks[i] + salt;
    return is_right;
}

static struct block_list full_list(uint32_t first, uint32_t step)
{
    struct block_list list = {.count = BLOCK_LIST_MAX};

    for (uint32_t i = 0; i < list.count; i++)
        list.blocks[i] = first + i * step;
    return list;
}

TEST(reads_blocks_in_the_order_of_the_list)
{
    struct block_list run = full_list(0, 1), scattered = full_list(BLOCKS - 1, -3u);
    struct block_list mixed = {.count = 7, .blocks = {5, 6, 7, 3, 4, 4, 9}};
    struct block_info info = {0};

    CHECK_EQ(block_call_info(&disk, NULL, &info, NULL), 0);
    CHECK(info.blocks == BLOCKS && !info.flags);
    CHECK(holds(&run, 0) && holds(&scattered, 0) && holds(&mixed, 0));
}

TEST(writes_reach_the_image) /* the host looks for these afterwards */
{
    struct block_list list = {.count = 4,
                              .flags = BLOCK_FLUSH_BEFORE | BLOCK_FLUSH_AFTER,
                              .blocks = {102, 100, 101, 200}};

    CHECK_EQ(store(&list, 5000), 0);
    CHECK(holds(&list, 5000));
    CHECK_EQ(store(&(struct block_list){.flags = BLOCK_FLUSH_AFTER}, 0), 0);
}

TEST(refuses_bad_lists)
{
    struct block_list beyond = {.count = 1, .blocks = {BLOCKS}}, one = {.count = 1, .blocks = {1}};

    CHECK_EQ(fetch(&beyond), -EINVAL);
    CHECK_EQ(store(&beyond, 0), -EINVAL);
    CHECK_EQ(block_call_write(&disk, &one, NULL, NULL), -EINVAL);
    CHECK_EQ(block_call_read(&disk, &(struct block_list){.count = UINT32_MAX}, NULL, NULL),
             -EINVAL);
}

TEST(other_processes_get_no_device)
{
    struct device_claim claim;
    struct pci_space space;
    struct msi_message message;
    volatile void *registers;
    size_t size;

    CHECK_EQ(device_claim(&claim, PAGE_BYTES), -ENODEV);
    CHECK_EQ(device_map_bar(4, &registers, &size), -ENODEV);
    CHECK_EQ(usys_pci_space(&space), -EPERM);
    CHECK_EQ(usys_pmo_create_device(0xfe000000, PAGE_BYTES), -EPERM);
    CHECK_EQ(usys_pmo_create_dma(PAGE_BYTES, &claim.dma_physical), -EPERM);
    CHECK_EQ(usys_irq_create_msi(&message), -EPERM);
    CHECK_EQ(usys_irq_create(1), -EPERM);
}

static int migrations;

static void *migrate_to_and_fro(void *unused __unused)
{
    for (int i = 0; i < 100; i++) {
        enum placement to = i % 2 ? PLACEMENT_KERNEL : PLACEMENT_USER;
        CHECK_EQ(process_migrate(DRIVER, to, NULL, NULL), 1);
        __atomic_add_fetch(&migrations, 1, __ATOMIC_RELAXED);
        usys_sleep(deadline_after(NS_PER_MS));
    }
    return NULL;
}

TEST(migrates_while_in_use)
{
    struct block_list list = full_list(300, 2);
    pthread_t mover;

    REQUIRE(pthread_create(&mover, NULL, migrate_to_and_fro, NULL) == 0);
    for (uint32_t salt = 1; __atomic_load_n(&migrations, __ATOMIC_RELAXED) < 100; salt++)
        CHECK(store(&list, salt) == 0 && holds(&list, salt));
    pthread_join(mover, NULL);
    CHECK_EQ(usys_system_audit(), 0);
}

static void *kill_soon(void *unused __unused)
{
    usys_sleep(deadline_after(5 * NS_PER_MS));
    CHECK_EQ(process_kill(DRIVER, SIGKILL, 0, NULL), 0);
    return NULL;
}

TEST(a_new_driver_takes_over_from_one_killed_in_a_transfer)
{
    struct block_list busy = full_list(500, 2), untouched = full_list(600, 1);

    for (uint32_t round = 1; round <= 3; round++) {
        pthread_t killer;
        long result = 0;
        REQUIRE(pthread_create(&killer, NULL, kill_soon, NULL) == 0);
        while (result == 0)
            result = store(&busy, 0);
        CHECK_EQ(result, -EOWNERDEAD);
        pthread_join(killer, NULL);
        ipc_close_connection(&disk);
        REQUIRE(service_connect(&disk, DRIVER, 0) == 0);
        CHECK(holds(&untouched, 0) && holds(&busy, 0));
    }
}

/* For a host whose fdatasync fails. */
static int report_flushes(void)
{
    const uint32_t flags[] = {0, BLOCK_FLUSH_BEFORE, BLOCK_FLUSH_AFTER};

    for (size_t i = 0; i < sizeof(flags) / sizeof(*flags); i++)
        puts(strerror(
            (int)-store(&(struct block_list){.count = 1, .flags = flags[i], .blocks = {1}}, 0)));
    return 0;
}

static long serve_nothing(uint64_t a __unused, uint64_t b __unused, uint64_t c __unused,
                          uint64_t d __unused, badge_t badge __unused)
{
    return -ENOSYS;
}

int main(int argc, char **argv)
{
    long error = service_register("fs", serve_nothing, IPC_KEEP_AUTHORITY, NULL);

    if (error >= 0)
        error = service_connect(&disk, DRIVER, 0);
    if (error < 0) {
        puts(service_strerror(error));
        return 1;
    }
    return argc == 2 && strcmp(argv[1], "--flushes") == 0 ? report_flushes()
                                                          : run_tests(argc, argv);
}
