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

#define QUEUE_BYTES 4096

struct port {
    uint16_t address;
    size_t queued; /* these two count from boot */
    size_t sent;
    char queue[QUEUE_BYTES];
};

static struct port ports[] = {{.address = COM1}, {.address = COM2}};
static struct port *port_of[] = {[SERIAL_CONSOLE] = ports, [SERIAL_LOG] = ports};
static bool adds_return = true;
static bool com2_is_switch;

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
    com2_is_switch = boot_option_is("power=com2");
    init_port(COM1, IER_RECEIVED);
    if (boot_option_is("log=com2"))
        port_of[SERIAL_LOG] = &ports[1];
    if (boot_option_is("log=com2") || com2_is_switch)
        init_port(COM2, com2_is_switch ? IER_RECEIVED : 0);
}

static bool is_ready(const struct port *port)
{
    return inb(port->address + UART_LSR) & LSR_EMPTY;
}

size_t serial_send(enum serial_stream stream)
{
    struct port *port = port_of[stream];

    while (port->sent < port->queued && is_ready(port))
        for (int i = 0; i < FIFO_BYTES && port->sent < port->queued; i++)
            outb(port->address + UART_DATA, (uint8_t)port->queue[port->sent++ % QUEUE_BYTES]);
    return port->sent < port->queued ? port->queued - port->sent : 0;
}

void serial_flush(void)
{
    for (enum serial_stream stream = SERIAL_CONSOLE; stream <= SERIAL_LOG; stream++)
        while (serial_send(stream) || !is_ready(port_of[stream]))
            continue;
}

void serial_write(enum serial_stream stream, const char *bytes, size_t size)
{
    struct port *port = port_of[stream];

    if (port->queued - port->sent + 2 * size > QUEUE_BYTES) /* a byte can become two */
        size = 0;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\n' && adds_return)
            port->queue[port->queued++ % QUEUE_BYTES] = '\r';
        port->queue[port->queued++ % QUEUE_BYTES] = bytes[i];
    }
    serial_send(stream);
}

uint16_t serial_log_port(void)
{
    return port_of[SERIAL_LOG]->address;
}

static bool has_input(uint16_t port)
{
    uint8_t status = inb(port + UART_LSR);

    return status != LSR_NO_DEVICE && (status & LSR_READY);
}

int serial_read_console(void)
{
    return has_input(COM1) ? inb(COM1 + UART_DATA) : -1;
}

bool serial_asks_power_off(void)
{
    return com2_is_switch && has_input(COM2);
}
