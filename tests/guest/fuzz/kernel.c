#include "fuzz.h"

static uint64_t scratch[512];

static void stray_thread(uint64_t seed)
{
    for (int i = 0; i < 20; i++)
        fuzz_kernel(&seed);
    usys_thread_exit();
}

static uint64_t draw_address(uint64_t *seed)
{
    const uintptr_t places[] = {
        slot_base() + SLOT_INFO,           slot_base() + SLOT_SYSCALL,
        slot_base() + SLOT_ENTRIES,        slot_base() + SLOT_MAPPINGS,
        slot_base() + SLOT_IMAGE_END,      slot_base() + SLOT_MAPPINGS_END,
        slot_base() + SLOT_BYTES,          thread_area() + AREA_LOCAL,
        thread_area() + AREA_BUFFERS,      thread_area() + AREA_BYTES + AREA_RECORD,
        (1ull << SLOT_SHIFT) + SLOT_IMAGE, 0xffffffffc0006000,
    };

    return places[draw(seed) % (sizeof(places) / sizeof(*places))] +
           (draw(seed) % 5 - 2) * (draw(seed) % 2 ? PAGE_BYTES : 4);
}

static uint64_t draw_argument(uint64_t *seed)
{
    switch (draw(seed) % 10) {
    case 0:
        return draw_address(seed);
    case 1:
    case 2:
        return (uintptr_t)scratch;
    case 3:
        return draw(seed) % 2 ? (uintptr_t)stray_thread : (uint64_t)PAGE_BYTES << draw(seed) % 12;
    default:
        return draw_number(seed);
    }
}

/* Random words would nearly never make a request that gets past the first check. */
static void write_request(uint64_t *seed, uint64_t number)
{
    uintptr_t address = draw(seed) % 2 ? 0 : draw_argument(seed) & ~(uint64_t)(PAGE_BYTES - 1);
    size_t size = draw(seed) % 4 ? ((size_t)PAGE_BYTES << draw(seed) % 11) - draw(seed) % 2
                                 : draw_number(seed);
    cap_t pmo = draw(seed) % 2 ? PMO_ANONYMOUS : (cap_t)draw_number(seed);
    struct map_request map = {address, size, draw(seed) % 3 * PAGE_BYTES, pmo, draw(seed) % 17};
    struct load_request load = {address, (void *)draw_argument(seed), size, draw(seed) % 17};

    if (number == SYS_vmspace_map)
        __builtin_memcpy(scratch, &map, sizeof(map));
    else
        __builtin_memcpy(scratch, &load, sizeof(load));
}

long fuzz_kernel(uint64_t *seed)
{
    uint64_t number = draw(seed) % (SYSCALL_COUNT + 3);
    uint64_t words[4];

    for (size_t i = 0; i < 4; i++)
        words[i] = draw_argument(seed);
    switch (number) {
    case SYS_console_write: /* the test reads the console and the log */
    case SYS_log:
    case SYS_upcall_accept: /* a random word may be an address in this program's code */
        words[0] = 0;
        break;
    case SYS_system_audit: /* slow, and without arguments */
    case SYS_thread_exit:
    case SYS_cap_group_kill:
        number = draw(seed) % 32 ? SYS_nop : number;
        break;
    case SYS_vmspace_map:
    case SYS_vmspace_load:
        write_request(seed, number);
        words[1] = (uintptr_t)scratch;
        __attribute__((fallthrough));
    case SYS_vmspace_unmap:
        words[0] = CAP_SELF_VMSPACE;
        break;
    case SYS_sleep:
        words[0] = draw(seed) % 8 ? DEADLINE_NOW : clock_now() + 100000;
        break;
    case SYSCALL_COUNT + 1:
    case SYSCALL_COUNT + 2: /* not endpoint 0 or 1: those lead to procmgr and the parent */
        number = SYSCALL_IPC + 2 + draw_number(seed) % (MAX_ENDPOINTS + 2);
        words[0] = UINT64_MAX;
        break;
    default:
        break;
    }

    long result = usys_raw(number, words[0], words[1], words[2], words[3]);
    remember(result);
    if (number == SYS_vmspace_map && result > 0) /* has the kernel touch it */
        usys_futex_wake((const uint32_t *)result, 0);
    return result;
}
