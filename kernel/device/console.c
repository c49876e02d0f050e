#include <arch/serial.h>
#include <device/console.h>
#include <sched/wait.h>
#include <uapi/console.h>

#define CTRL_C 3

static char input[4096];
static size_t taken;
static size_t received;
static uint64_t breaks;
static struct list readers = LIST_EMPTY(readers);
static struct list break_waiters = LIST_EMPTY(break_waiters);

/* What does not fit stays in the UART, which holds back an emulator's sender. */
void console_receive(void)
{
    int byte;

    if (!(breaks & BREAK_POWER_OFF) && serial_asks_power_off())
        wait_wake_all(&break_waiters, (long)(breaks |= BREAK_POWER_OFF));
    while (received - taken < sizeof(input) && (byte = serial_read_console()) >= 0) {
        if (byte == CTRL_C) {
            taken = received;
            wait_wake_all(&readers, -EINTR);
            wait_wake_all(&break_waiters, (long)++breaks);
        } else {
            input[received++ % sizeof(input)] = (char)byte;
            wait_wake_all(&readers, 0);
        }
    }
}

struct next console_read(char *bytes, size_t size, deadline_t deadline)
{
    console_receive();
    if (received == taken)
        return wait_on(&readers, deadline, WAIT_CANCELLABLE | WAIT_THEN_RETRY);
    size = MIN(size, received - taken);
    for (size_t i = 0; i < size; i++)
        bytes[i] = input[taken++ % sizeof(input)];
    return answer(size);
}

struct next console_wait_break(uint64_t seen, deadline_t deadline)
{
    console_receive(); /* a request during the boot raised no interrupt */
    return seen != breaks ? answer(breaks) : wait_on(&break_waiters, deadline, WAIT_CANCELLABLE);
}
