/* The server's side. */
#include <stdlib.h>

#include <record.h>

#include "puppet.h"
#include "residue.h"

static volatile uint64_t secret = SECRET;
static long stats[STAT_COUNT];
static uint32_t released;
static long counted;
static ipc_struct_t next;
static cap_t bell;
static uint64_t *heap;
static size_t heap_words;

static long add(enum stat which, long amount)
{
    return __atomic_add_fetch(&stats[which], amount, __ATOMIC_SEQ_CST);
}

static long stay(bool blocks)
{
    uint32_t seen = __atomic_load_n(&released, __ATOMIC_SEQ_CST);
    long error = 0;

    add(STAT_INSIDE, 1);
    while (error != -ECANCELED && __atomic_load_n(&released, __ATOMIC_SEQ_CST) == seen)
        if (blocks)
            error = usys_futex_wait(&released, seen, DEADLINE_NEVER, FUTEX_CANCELLABLE);
    add(STAT_CANCELLED, error == -ECANCELED);
    add(STAT_INSIDE, -1);
    return error == -ECANCELED ? error : 1 + (long)current_ring();
}

static long connect_to(uint32_t pid)
{
    char name[PROCESS_NAME_BYTES];

    puppet_name(name, pid);
    long error = service_connect(&next, name, 0);
    return error ? error : (long)next.entry;
}

static long forward(uint64_t order, uint64_t a, uint64_t b)
{
    long result = ipc_call_words(&next, order, a, b, 0);

    add(STAT_ANSWERS, 1);
    return result;
}

static long map_offered(badge_t badge, uint32_t flags)
{
    struct map_request request = {
        .size = PAGE_BYTES, .pmo = ipc_get_msg_cap(badge_endpoint(badge), 0), .flags = flags};

    return request.pmo < 0 ? request.pmo : usys_vmspace_map(CAP_SELF_VMSPACE, &request);
}

static long fill_heap(size_t size)
{
    heap_words = size / sizeof(*heap);
    heap = malloc(size);
    for (size_t i = 0; heap && i < heap_words; i++)
        heap[i] = i * SECRET;
    return heap != NULL;
}

static long check_heap(void)
{
    for (size_t i = 0; i < heap_words; i++)
        if (heap[i] != i * SECRET)
            return 0;
    return 1;
}

static long set_record(uint32_t waiting, uint32_t entered, bool then_crash)
{
    struct call_record *record = (struct call_record *)(thread_area() + AREA_RECORD);

    record->waiting = waiting;
    record->entered = entered;
    if (then_crash)
        __builtin_trap();
    return 0;
}

long jump_as(uintptr_t address, uint32_t pkru);
long make_a_mess(void);
long float_sum(void);

static long obey(uint64_t order, uint64_t a, uint64_t b, uint64_t c, badge_t badge)
{
    switch ((enum order)order) {
    case DO_MIX:
        return mix(a, b, c);
    case DO_RING:
        return current_ring();
    case DO_BADGE:
        return (long)badge;
    case DO_SECRET_ADDRESS:
        return (long)&secret;
    case DO_READ:
        return *(volatile long *)a;
    case DO_WRITE:
        return (long)(*(volatile uint64_t *)a = b);
    case DO_CALL:
        return ipc_call_words(&(ipc_struct_t){.entry = a}, b, 0, 0, 0);
    case DO_JUMP_AS:
        return jump_as(a, (uint32_t)b);
    case DO_CRASH:
        __builtin_trap();
    case DO_INCREMENT_BYTES:
        for (size_t i = 0; i < a && i < IPC_MSG_DATA_BYTES; i++)
            ((unsigned char *)ipc_get_msg_data(ipc_get_msg(badge)))[i]++;
        return (long)a;
    case DO_CONNECT:
        return connect_to((uint32_t)a);
    case DO_FORWARD:
        return forward(a, b, c);
    case DO_BLOCK:
    case DO_SPIN:
        return stay(order == DO_BLOCK);
    case DO_RELEASE:
        __atomic_add_fetch(&released, 1, __ATOMIC_SEQ_CST);
        return usys_futex_wake(&released, UINT32_MAX);
    case DO_COUNT:
        return __atomic_add_fetch(&counted, 1, __ATOMIC_SEQ_CST);
    case DO_STAT:
        return add((enum stat)(a % STAT_COUNT), 0);
    case DO_MAP_OFFERED:
        return map_offered(badge, (uint32_t)a);
    case DO_OFFER_BELL:
        bell = (cap_t)usys_notification_create();
        return ipc_set_msg_cap(badge_endpoint(badge), 1, bell, RIGHT_WRITE);
    case DO_HEAR_BELL:
        return usys_notification_wait(bell, DEADLINE_NOW);
    case DO_RETURN_EARLY:
        ipc_return((long)a);
    case DO_MAKE_A_MESS:
        return make_a_mess();
    case DO_FLOAT:
        return float_sum();
    case DO_FILL_HEAP:
        return fill_heap(a);
    case DO_CHECK_HEAP:
        return check_heap();
    case DO_SET_RECORD:
        return set_record((uint32_t)a, (uint32_t)b, c);
    case DO_EXIT_THREAD:
        return usys_thread_exit();
    case DO_FIND_RESIDUE:
        return residue_found();
    case DO_LEAVE_RESIDUE:
        residue_leave((enum residue_way)a);
        if (b)
            __builtin_trap();
        return 0;
    }
    return -ENOSYS;
}

static void count_closed(badge_t badge)
{
    (void)badge;
    add(STAT_INSIDE_WHEN_CLOSED, add(STAT_INSIDE, 0));
    add(STAT_CLOSED, 1);
}

int puppet_main(void)
{
    char name[PROCESS_NAME_BYTES];

    puppet_name(name, process_page()->pid);
    if (service_register(name, obey, IPC_REPORT_CLOSED, NULL))
        return 1;
    ipc_serve_closed(count_closed);
}
