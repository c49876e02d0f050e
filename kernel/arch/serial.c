#include <arch/serial.h>
#include <arch/x86.h>
#include <lib/options.h>

#define COM1 0x3f8
#define COM2 0x2f8

#define UART_DATA 0
#define UART_IER 1
#define UART_FCR 2
#define UART_LCR 3
#define UART_MCR 4
#define UART_LSR 5
#define IER_RECEIVED 0x01
#define FCR_ENABLE 0x01
#define LCR_8N1 0x03
#define LCR_DLAB 0x80
#define MCR_DTR_RTS_OUT2 0x0b
#define LSR_READY 0x01
#define LSR_EMPTY 0x20
#define LSR_NO_DEVICE 0xff
#define FIFO_BYTES 16

static uint16_t log_port = COM1;
static bool adds_return = true;

static void init_port(uint16_t port, uint8_t interrupts)
{
    outb(port + UART_LCR, LCR_DLAB);
    outb(port + UART_DATA, 1); /* 115200 baud */
    outb(port + UART_IER, 0);
    outb(port + UART_LCR, LCR_8N1);
    outb(port + UART_FCR, FCR_ENABLE);
    outb(port + UART_MCR, MCR_DTR_RTS_OUT2);
    outb(port + UART_IER, interrupts);
}

void serial_init(void)
{
    adds_return = !boot_option_is("console=raw");
    init_port(COM1, IER_RECEIVED);
    if (boot_option_is("log=com2")) {
        log_port = COM2;
        init_port(COM2, 0);
    }
}

static void wait_until_empty(uint16_t port)
{
    while (!(inb(port + UART_LSR) & LSR_EMPTY))
        continue;
}

static void write_port(uint16_t port, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (i % (FIFO_BYTES / 2) == 0) /* a byte can become two */
            wait_until_empty(port);
        if (bytes[i] == '\n' && adds_return)
            outb(port + UART_DATA, '\r');
        outb(port + UART_DATA, (uint8_t)bytes[i]);
    }
    wait_until_empty(port); /* the machine may be about to go off */
}

void serial_write_console(const char *bytes, size_t size)
{
    write_port(COM1, bytes, size);
}

void serial_write_log(const char *bytes, size_t size)
{
    write_port(log_port, bytes, size);
}

uint16_t serial_log_port(void)
{
    return log_port;
}

int serial_read_console(void)
{
    uint8_t status = inb(COM1 + UART_LSR);

    return status != LSR_NO_DEVICE && (status & LSR_READY) ? inb(COM1 + UART_DATA) : -1;
}
