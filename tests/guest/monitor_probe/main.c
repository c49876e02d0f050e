/*
 * monitor_probe user|kernel PROGRAM [ARG...]   runs it in silence, and prints the exits it caused
 * monitor_probe DEED                           does one of the things below
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include <chcore/json.h>
#include <chcore/process.h>
#include <chcore/service.h>

#define MS 1000000ul

static uint64_t port_exits(void)
{
    struct monitor_info info = {0};

    usys_monitor_info(&info);
    for (size_t i = 0; i < info.exit_kinds; i++)
        if (strcmp(info.exits[i].name, "port_io") == 0)
            return info.exits[i].count;
    return 0;
}

/* A serial port with a real speed may still be sending what the last command printed. */
static void await_quiet_console(void)
{
    for (uint64_t seen = UINT64_MAX, now; (now = port_exits()) != seen; seen = now)
        usys_sleep(deadline_after(10 * MS));
}

static int count(enum placement placement, char **argv)
{
    struct spawn_fd silence = {1, open("/dev/null", O_WRONLY)};
    struct spawn_options options = {
        .program = *argv, .argv = argv, .placement = placement, .fds = &silence, .fd_count = 1};
    struct monitor_info before = {0};
    struct monitor_info after = {0};
    struct process_end end = {0};

    await_quiet_console();
    usys_monitor_info(&before);
    long pid = process_spawn(&options, NULL);
    if (pid < 0 || process_wait((uint32_t)pid, DEADLINE_NEVER, &end) < 0)
        return 1;
    usys_monitor_info(&after);

    struct json line = json_begin(stdout);
    json_int(&line, "status", end.status);
    json_string(&line, "crash", end.crash);
    json_uint(&line, "preemptions", after.preemptions - before.preemptions);
    struct json exits = json_begin_object(&line, "exits");
    for (size_t i = 0; i < after.exit_kinds; i++)
        if (after.exits[i].count != before.exits[i].count)
            json_uint(&exits, after.exits[i].name, after.exits[i].count - before.exits[i].count);
    json_end_object(&exits);
    json_end(&line);
    return 0;
}

static bool interrupts_are_on(void)
{
    return __builtin_ia32_readeflags_u64() & 0x200;
}

/* Each loop ends only when something has turned interrupts on again. */
static long wait_for_watchdog(uint64_t how, uint64_t w1, uint64_t w2, uint64_t w3, badge_t badge)
{
    (void)w1, (void)w2, (void)w3, (void)badge;
    while (!interrupts_are_on()) {
        if (how == 'h')
            __asm__ volatile("hlt");
        if (how == 'c')
            __asm__ volatile("xor %%eax, %%eax; cpuid" : : : "rax", "rbx", "rcx", "rdx");
    }
    return 0;
}

static int hog(char how)
{
    for (int i = 0; i < 5; i++) {
        __asm__ volatile("cli");
        wait_for_watchdog((uint64_t)how, 0, 0, 0, 0);
    }
    return 0;
}

/* The server inherits the cleared flag, and must come through alive. */
static int hog_in_server(void)
{
    char *argv[] = {"monitor_probe", "serve", NULL};
    struct spawn_options options = {.program = *argv, .argv = argv, .placement = PLACEMENT_KERNEL};
    long pid = process_spawn(&options, NULL);
    ipc_struct_t server;

    if (pid < 0 || service_connect(&server, "hogged", 0) < 0)
        return 1;
    for (int i = 0; i < 6; i++) { /* the first call's page faults turn interrupts on */
        __asm__ volatile("cli");
        if (ipc_call_words(&server, 0, 0, 0, 0) != 0)
            return 2;
    }
    return process_kill_pid((uint32_t)pid, SIGKILL, 0, NULL) < 0;
}

static volatile uint64_t neighbour_steps;

static void *take_steps(void *unused)
{
    for (;;)
        neighbour_steps++;
    return unused;
}

/* On one CPU: prints in how many of 20 turns the next thread ran, after this one held a tick back.
 */
static int hold_ticks_back(bool yields)
{
    pthread_t neighbour;
    int turns = 0;

    if (pthread_create(&neighbour, NULL, take_steps, NULL) != 0)
        return 1;
    while (!neighbour_steps)
        usys_yield();
    for (int i = 0; i < 20; i++) {
        __asm__ volatile("cli");
        uint64_t before = neighbour_steps;
        if (yields) {
            for (deadline_t end = clock_now() + 5 * MS; clock_now() < end;)
                continue;
            usys_yield();
        } else {
            wait_for_watchdog(0, 0, 0, 0, 0);
        }
        turns += neighbour_steps != before;
    }
    printf("%d\n", turns);
    return 0;
}

/* Most of its time is spent where a preemption would be taken for a jump into the kernel. */
static int enter_often(void)
{
    for (deadline_t end = clock_now() + 100 * MS; clock_now() < end;) {
        __asm__ volatile("cli");
        usys_nop();
    }
    return 0;
}

#define DEED(name, ...)        \
    if (!strcmp(deed, (name))) \
    __asm__ volatile(__VA_ARGS__ : : : "rax", "rbx", "rcx", "rdx", "memory")

/* Each would do no harm if it got through. */
static int try_instruction(const char *deed)
{
    DEED("rdmsr", "mov $0x174, %%ecx; rdmsr");
    DEED("wrmsr", "mov $0x174, %%ecx; xor %%eax, %%eax; xor %%edx, %%edx; wrmsr");
    DEED("x2apic-timer", "mov $0x838, %%ecx; mov $1, %%eax; xor %%edx, %%edx; wrmsr");
    DEED("port_io", "in $0x80, %%al");
    DEED("control_register", "mov %%cr4, %%rax; .rept 2; btc $10, %%eax; mov %%rax, %%cr4; .endr");
    DEED("debug_register", "mov %%dr7, %%rax");
    DEED("descriptor_table", "xor %%eax, %%eax; lldt %%ax");
    DEED("cache", "wbinvd");
    DEED("cpuid", "xor %%eax, %%eax; cpuid; test %%ebx, %%ebx; jnz 1f; ud2; 1:");
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    if (placement_parse(argv[1]) >= 0 && argc > 2)
        return count(placement_parse(argv[1]), argv + 2);
    if (!strcmp(argv[1], "hog") && argc > 2)
        return hog(argv[2][0]);
    if (!strcmp(argv[1], "hog-in-server"))
        return hog_in_server();
    if (!strcmp(argv[1], "hold-ticks-back") && argc > 2)
        return hold_ticks_back(!strcmp(argv[2], "yield"));
    if (!strcmp(argv[1], "enter-often"))
        return enter_often();
    if (!strcmp(argv[1], "serve") && service_register("hogged", wait_for_watchdog, 0, NULL) >= 0)
        usys_thread_exit();
    return try_instruction(argv[1]);
}
