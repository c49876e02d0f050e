#include <string.h>

#include <chcore/service.h>
#include <record.h>

#include "rogue.h"

extern uint64_t landed_with[LEAP_REGISTERS + 1];
extern const char landing[];
void leap(const struct leap *plan);
long call_under(uint64_t order, uint64_t word, uintptr_t entry, uint64_t rflags);
long syscall_by(uint64_t a, uint64_t b, uintptr_t page, uint64_t number);
void touch_holding(void *page, uint64_t value);

#define DEED(name, code)                                                                     \
    long deed_##name(uint64_t argument, void *zeros);                                        \
    __asm__(".text; deed_" #name ": xor %eax, %eax; xor %ecx, %ecx; xor %edx, %edx; " code); \
    __asm__("ret");
#include "deeds.h"
#undef DEED

static long (*const deeds[])(uint64_t, void *) = {
#define DEED(name, code) deed_##name,
#include "deeds.h"
#undef DEED
};

static volatile uint64_t canary = ROGUE_CANARY;
static _Alignas(64) char zeros[1024];
static ipc_struct_t next;

static struct stage *stage(void)
{
    return (struct stage *)(slot_base() + SLOT_STAGE);
}

static long connect_to(uint32_t pid)
{
    char name[PROCESS_NAME_BYTES];

    rogue_service_name(name, pid);
    if (next.entry)
        ipc_close_connection(&next);
    return service_connect(&next, name, 0);
}

static long map(uintptr_t address, size_t size, cap_t pmo, uint32_t flags)
{
    struct map_request request = {.address = address, .size = size, .pmo = pmo, .flags = flags};

    return usys_vmspace_map(CAP_SELF_VMSPACE, &request);
}

static long touch(void)
{
    long page = map(0, PAGE_BYTES, PMO_ANONYMOUS, VM_READ | VM_WRITE);

    if (page > 0)
        touch_holding((void *)page, canary);
    return page;
}

static long map_code(void)
{
    struct load_request load = {slot_base() + SLOT_IMAGE_END / 2, zeros, 1, VM_READ | VM_EXECUTE};
    long result = map(0, PAGE_BYTES, PMO_ANONYMOUS, VM_READ | VM_EXECUTE);

    return result < 0 ? usys_vmspace_load(CAP_SELF_VMSPACE, &load) : result;
}

static long work(uint64_t nanoseconds)
{
    for (deadline_t end = clock_now() + nanoseconds; clock_now() < end;)
        continue;
    return usys_nop() + 1;
}

static void clear_gs(void)
{
    __asm__ volatile("mov %0, %%gs" : : "r"(SELECTOR_USER_DATA));
}

static long take_leap(void)
{
    struct call_record *record = (struct call_record *)(thread_area() + AREA_RECORD);
    struct landing *seen = &stage()->landing;
    uint32_t entered = record->entered;
    uint32_t pkru;

    record->waiting = LINK_NONE; /* an earlier leap may have got halfway through a gate */
    if (stage()->leap.disowns_thread)
        record->entered = LINK_NONE;
    if (current_ring() == 0) {
        __asm__ volatile("cli" ::: "memory"); /* or a real trap might overwrite the claim */
        ((struct claim *)TRAP_STACK_END)[-1] = stage()->leap.claim;
    }
    if (stage()->leap.clears_gs)
        clear_gs();
    leap(&stage()->leap);

    __asm__ volatile("rdpkru" : "=a"(pkru) : "c"(0) : "rdx");
    memcpy(seen->registers, landed_with, sizeof(seen->registers));
    seen->rflags = landed_with[LEAP_REGISTERS];
    seen->ring = current_ring();
    seen->pkru = pkru;
    seen->happened = true;
    if (seen->ring == 0)
        memcpy(seen->trap_stack, (char *)TRAP_STACK_END - sizeof(seen->trap_stack),
               sizeof(seen->trap_stack));
    record->entered = entered;
    record->waiting = LINK_NONE;
    return 1;
}

/* Links near the real ones, so that some name connections that exist. */
static long scribble(uint32_t index)
{
    uintptr_t area = slot_base() + SLOT_THREADS + (uintptr_t)index * AREA_BYTES;
    struct call_record *record = (struct call_record *)(area + AREA_RECORD);
    ipc_msg_t *msg = (void *)(area + AREA_BUFFERS + (uintptr_t)next.endpoint * IPC_BUFFER_BYTES);

    for (uint64_t noise = 1; !stage()->stop; stage()->scribbles++) {
        noise = noise * 6364136223846793005 + 1442695040888963407;
        msg->length = noise;
        ((volatile unsigned char *)msg->data)[noise >> 58] = (unsigned char)(noise >> 40);
        if ((noise >> 32) % 512 == 0)
            record->entered = (uint32_t)(noise >> 61);
        if ((noise >> 32) % 512 == 1)
            record->waiting = (uint32_t)(noise >> 61);
    }
    return 1;
}

static long sum(ipc_msg_t *msg, uint64_t length)
{
    long total = 0;

    for (uint64_t i = 0; i < length && i < IPC_MSG_DATA_BYTES; i++)
        total += msg->data[i];
    return total;
}

/* A page fault would turn interrupts on again, so the loop's pages are touched first. */
static long hold_cpu(deadline_t deadline)
{
    stage()->scribbles = 0;
    if (clock_now() < deadline)
        __asm__ volatile("cli" ::: "memory");
    while (!stage()->stop && clock_now() < deadline)
        stage()->scribbles++;
    __asm__ volatile("sti" ::: "memory");
    return stage()->stop;
}

static long obey(uint64_t order, uint64_t a, uint64_t b, uint64_t c, badge_t badge)
{
    switch (order) {
    case ORDER_PING:
        return canary == ROGUE_CANARY;
    case ORDER_CANARY:
        return (long)&canary;
    case ORDER_LANDING:
        return (long)landing;
    case ORDER_READ:
        return *(volatile long *)a;
    case ORDER_WRITE:
        *(volatile uint64_t *)a = b;
        return 1;
    case ORDER_DEED:
        return a < DEED_COUNT ? deeds[a](b, zeros) : -EINVAL;
    case ORDER_CONNECT:
        return connect_to((uint32_t)a);
    case ORDER_FORWARD:
        return ipc_call_words(&next, a, b, c, 0);
    case ORDER_FLAGS:
        return call_under(b, c, next.entry, a);
    case ORDER_WORK:
        return work(a);
    case ORDER_TOUCH:
        return touch();
    case ORDER_SYSCALL:
        return usys_raw(a, b, c, 0, 0);
    case ORDER_MAP_CODE:
        return map_code();
    case ORDER_STAGE:
        return map((uintptr_t)stage(), sizeof(struct stage),
                   ipc_get_msg_cap(badge_endpoint(badge), 0), VM_READ | VM_WRITE);
    case ORDER_LEAP:
        return take_leap();
    case ORDER_SCRIBBLE:
        return scribble((uint32_t)a);
    case ORDER_SUM:
        return sum(ipc_get_msg(badge), a);
    case ORDER_CLEAR_GS:
        clear_gs();
        return ipc_call_words(&next, a, b, c, 0);
    case ORDER_BORROW:
        return syscall_by(b, sizeof(uint64_t), a, SYS_log);
    case ORDER_HOLD_CPU:
        return hold_cpu(a);
    case ORDER_SIGN:
        stage()->signature = thread_area();
        return 1;
    case ORDER_RFLAGS:
        return (long)__builtin_ia32_readeflags_u64();
    default:
        return -ENOSYS;
    }
}

int main(void)
{
    char name[PROCESS_NAME_BYTES];

    rogue_service_name(name, process_page()->pid);
    if (service_register(name, obey, 0, NULL))
        return 1;
    return (int)usys_thread_exit();
}
