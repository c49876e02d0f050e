#include "peer.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <chcore/service.h>

#define USUAL_MXCSR 0x1f80
#define USUAL_X87_CONTROL 0x37f
#define EXCEPTION_FLAGS 0x3f
#define INEXACT_FLAG 0x20
#define PENDING_EXCEPTION 0x80
#define CONDITION_CODES 0x4700
#define ALL_EMPTY 0xffff
#define DIRECTION_FLAG 0x400
#define MOST_PIDS 256

/* What exchange.S reads and writes. */
uint32_t peer_role, peer_uses, seen_mxcsr;
uint64_t seen_vectors[16][4], seen_flags, seen_fs;
struct {
    uint32_t control, status, tags, instruction, opcode, data, data_selector;
    uint8_t registers[8][10];
} seen_x87;

extern const char honest_code[], honest_code_end[], secret[], seven[];
long exchange_call(uintptr_t entry);
ipc_handler exchange_handle, peer_handle;

static uint32_t connection_flags;
static bool was_client;
static uint64_t own_fs;

const char *peer_name(uint32_t pid)
{
    static char name[32];

    snprintf(name, sizeof(name), "peer-%u", pid);
    return name;
}

static uint32_t low_half(const void *address)
{
    return (uint32_t)(uintptr_t)address;
}

/* Slots differ only above bit 32, so the x87's pointers are alike in every copy of this program. */
static long secrets_seen(void)
{
    long seen = 0;

    for (int i = 0; i < 16; i++)
        for (int part = 0; part < 4; part++)
            if (seen_vectors[i][part] == SECRET)
                seen |= part < 2 ? SAW_XMM : SAW_YMM;
    for (int i = 0; i < 8; i++)
        if (memcmp(seen_x87.registers[i], secret, sizeof(uint64_t)) == 0)
            seen |= SAW_X87_VALUE;
    if (seen_x87.instruction - low_half(honest_code) < (size_t)(honest_code_end - honest_code) ||
        seen_x87.data == low_half(secret) || seen_x87.data == low_half(seven))
        seen |= SAW_X87_POINTER;
    return seen | (seen_x87.status & (EXCEPTION_FLAGS | CONDITION_CODES) ? SAW_X87_STATUS : 0) |
           (seen_mxcsr & EXCEPTION_FLAGS ? SAW_SSE_FLAGS : 0) | (seen_fs == SECRET_FS ? SAW_FS : 0);
}

/* A client gets its own control words and flags back, and a handler begins with the usual ones. */
static long harm_done(void)
{
    long wrong = seen_flags & DIRECTION_FLAG ? WRONG_DIRECTION : 0;

    if (peer_uses & USES_SSE_CONTROL)
        wrong |= seen_mxcsr != (was_client ? HONEST_MXCSR : USUAL_MXCSR) ? WRONG_MXCSR : 0;
    else if (peer_uses & USES_SSE_MATH)
        wrong |= (seen_mxcsr & ~EXCEPTION_FLAGS) != USUAL_MXCSR ? WRONG_MXCSR : 0;
    if (peer_uses & USES_X87) {
        if ((uint16_t)seen_x87.control != (was_client ? HONEST_X87_CONTROL : USUAL_X87_CONTROL))
            wrong |= WRONG_X87_CONTROL;
        if ((seen_x87.status & (EXCEPTION_FLAGS | PENDING_EXCEPTION)) !=
            (was_client ? INEXACT_FLAG : 0))
            wrong |= WRONG_X87_STATUS;
        if ((uint16_t)seen_x87.tags != ALL_EMPTY)
            wrong |= WRONG_X87_STACK;
    }
    return wrong |
           (peer_uses & USES_FS && seen_fs != (was_client ? SECRET_FS : own_fs) ? WRONG_FS : 0);
}

static long call_peer(uint32_t pid)
{
    static ipc_struct_t connections[MOST_PIDS];
    ipc_struct_t *connection = &connections[pid % MOST_PIDS];
    long error =
        connection->entry ? 0 : service_connect(connection, peer_name(pid), connection_flags);

    was_client = true;
    return error < 0 ? error : exchange_call(connection->entry);
}

long peer_handle(uint64_t operation, uint64_t first, uint64_t second, uint64_t w3 __unused,
                 badge_t badge __unused)
{
    if (operation == PEER_CALL)
        return call_peer((uint32_t)first);
    if (operation == PEER_VERDICT)
        return peer_role == ROLE_HONEST ? harm_done() : peer_role == ROLE_SPY ? secrets_seen() : 0;
    peer_role = (uint32_t)first;
    peer_uses = (uint32_t)second;
    was_client = false;
    own_fs = thread_area() + AREA_THREAD_POINTER;
    return 0;
}

int peer_main(uint32_t flags)
{
    connection_flags = flags;
    if (service_register(peer_name(process_page()->pid), exchange_handle, flags, NULL) < 0)
        return 1;
    return (int)usys_thread_exit();
}
