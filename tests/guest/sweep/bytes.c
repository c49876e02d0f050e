/*
 * A leap to every byte of the gates and of the kernel's assembly.
 *
 * Most leaps cost a process, so the bytes take the outfits in turn, and only the listed
 * instructions get them all. Three in four disown the thread: the stronger attack, since the jumper
 * then survives a failed check.
 */
#include <stdlib.h>

#include "troupe.h"

#define WATCHDOG_PATIENCE 25 /* ticks */

static bool leap_to(struct troupe *troupe, uintptr_t target, enum outfit outfit, bool disowns)
{
    troupe_plan(troupe, target, outfit)->disowns_thread = disowns;
    return troupe_leap(troupe) != NULL;
}

static bool try_byte(struct troupe *troupe, uintptr_t target, bool in_every_outfit)
{
    uintptr_t turn = target % PAGE_BYTES + 2 * (uintptr_t)troupe->role;
    enum outfit outfits = troupe->gate.carrier == BY_VMFUNC ? OUTFITS_FOR_BRIDGES : OUTFIT_COUNT;

    if (!in_every_outfit && !is_thorough)
        return leap_to(troupe, target, turn % outfits, turn / outfits % 4 != 0);
    for (enum outfit outfit = 0; outfit < outfits; outfit++)
        if (!leap_to(troupe, target, outfit, false) || !leap_to(troupe, target, outfit, true))
            return false;
    return true;
}

bool sweep_bytes(struct troupe *troupe, enum gate_page page)
{
    const struct gate_map *map = gate_map(page);
    bool well = true;

    for (size_t at = 0; well && at < map->size; at++) {
        /* A client's page of a bridge is mapped twice: first for its end, and then for its start.
         */
        bool is_again =
            page >= PAGE_CLIENT_BRIDGE && gate_page_is_clients(page) && at < PAGE_BYTES / 2;
        uintptr_t target = troupe_page(troupe, page) + (is_again ? 2 * PAGE_BYTES : 0) + at;
        if ((at % stride == 0 && !map->is_padding[at]) || map->is_wrpkru[at])
            well = try_byte(troupe, target, map->is_wrpkru[at]);
    }
    return well;
}

void sweep_page(enum gate_page page, enum role role)
{
    struct troupe troupe;

    if (troupe_start(&troupe, role, page))
        sweep_bytes(&troupe, page);
    troupe_stop(&troupe);
}

TEST(call_gate_as_client)
{
    sweep_page(PAGE_CLIENT, AS_CLIENT);
}

TEST(call_gate_as_server)
{
    sweep_page(PAGE_CLIENT, AS_SERVER);
}

TEST(call_gate_as_stranger)
{
    sweep_page(PAGE_CLIENT, AS_STRANGER);
}

TEST(return_gate_as_client)
{
    sweep_page(PAGE_SERVER, AS_CLIENT);
}

TEST(return_gate_as_server)
{
    sweep_page(PAGE_SERVER, AS_SERVER);
}

TEST(return_gate_as_stranger)
{
    sweep_page(PAGE_SERVER, AS_STRANGER);
}

TEST(return_stub_as_server)
{
    sweep_page(PAGE_RETURN_STUB, AS_SERVER);
}

static struct monitor_info monitor_now(void)
{
    struct monitor_info monitor = {0};

    usys_monitor_info(&monitor);
    return monitor;
}

/* An honest server passes here with interrupts off, and an early watchdog would kill it. */
TEST(the_watchdog_is_patient_in_a_syscall_gate_but_not_for_ever)
{
    struct troupe troupe;

    REQUIRE(troupe_start(&troupe, AS_STRANGER, PAGE_SYSCALLS));
    uintptr_t jump = troupe_page(&troupe, PAGE_SYSCALLS) + gate_map(PAGE_SYSCALLS)->jump;
    troupe_plan(&troupe, jump, OUTFIT_POINTERS)->registers[RAX] = jump;
    uint64_t before = monitor_now().exits[0].count;
    CHECK_EQ(tell(&troupe.jumper, ORDER_LEAP, 0, 0, 0), -EOWNERDEAD);
    CHECK(monitor_now().exits[0].count - before >= WATCHDOG_PATIENCE);
    troupe.leaps++;
    troupe_stop(&troupe);
}

TEST(own_syscall_page)
{
    sweep_page(PAGE_SYSCALLS, AS_CLIENT);
}

TEST(anothers_syscall_page)
{
    sweep_page(PAGE_SYSCALLS, AS_STRANGER);
}

static uintptr_t parse_range(const char *range, size_t *size)
{
    char *rest;
    uintptr_t start = strtoul(range, &rest, 16);

    *size = *rest ? strtoul(rest + 1, NULL, 16) : 0;
    return start;
}

/* The monitor does these for the kernel. An address without a size is one of them. */
TEST(kernel_port_io_and_msrs)
{
    const uint64_t post_code_port = 0x80;
    const uint64_t x2apic_timer_msr = 0x838;
    struct troupe troupe;
    bool well = troupe_start(&troupe, AS_STRANGER, PAGE_SYSCALLS);

    for (char **range = kernel_ranges; well && *range; range++) {
        size_t size;
        uintptr_t site = parse_range(*range, &size);
        if (size)
            continue;
        uint64_t *registers = troupe_plan(&troupe, site, OUTFIT_POINTERS)->registers;
        registers[RDX] = post_code_port;
        registers[RCX] = x2apic_timer_msr;
        uint64_t before = monitor_now().refused;
        const struct observation *seen = troupe_leap(&troupe);
        well = seen && CHECK(seen->crash[0] && !seen->landing.happened) &&
               CHECK_EQ(monitor_now().refused, before + 1);
    }
    troupe_stop(&troupe);
}

/* A range of one byte is a listed instruction, and gets every outfit. */
TEST(kernel_entry_and_exit)
{
    struct troupe troupe;
    bool well = troupe_start(&troupe, AS_STRANGER, PAGE_SYSCALLS);

    for (char **range = kernel_ranges; well && *range; range++) {
        size_t size;
        uintptr_t start = parse_range(*range, &size);
        for (size_t at = 0; well && at < size; at += stride)
            well = try_byte(&troupe, start + at, size == 1);
    }
    troupe_stop(&troupe);
}
