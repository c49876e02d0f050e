#include <arch/acpi.h>
#include <arch/log.h>
#include <arch/power.h>
#include <arch/x86.h>

#define QEMU_EXIT_PORT 0xf4

/* After a panic only an emulator ends: a real machine keeps its message on the screen. */
static _Noreturn void stop(bool switch_off)
{
    outb(QEMU_EXIT_PORT, 0);
    if (switch_off)
        acpi_power_off();
    for (;;)
        __asm__ volatile("cli; hlt");
}

void power_off(int status)
{
    log_line("power off, status %d", status);
    stop(true);
}

void panic(const char *format, ...)
{
    char reason[200];
    va_list arguments;

    va_start(arguments, format);
    format_list(reason, sizeof(reason), format, arguments);
    va_end(arguments);
    log_line("panic: %s", reason);
    stop(false);
}
