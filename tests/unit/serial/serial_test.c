/* The kernel's output against a slow UART, which no emulator of the system tests has. */
#include <arch/log.h>
#include <arch/serial.h>
#include <arch/x86.h>

/* Last, since the host's error numbers must replace the kernel's. */
#include <cases.h>

#define UART_LSR 5
#define LSR_EMPTY 0x20
#define FIFO_BYTES 16
#define POLLS_TO_EMPTY 50 /* time passes only while somebody polls */

static char wire[1 << 16];
static size_t wire_length;
static size_t in_fifo;
static size_t polls;

uint8_t inb(uint16_t port)
{
    CHECK_EQ(port % 8, UART_LSR);
    if (++polls % POLLS_TO_EMPTY == 0)
        in_fifo = 0;
    return in_fifo ? 0 : LSR_EMPTY;
}

void outb(uint16_t port, uint8_t value)
{
    CHECK_EQ(port % 8, 0);
    CHECK(++in_fifo <= FIFO_BYTES);
    wire[wire_length++] = (char)value;
    wire[wire_length] = '\0';
}

static void begin(void)
{
    serial_flush();
    wire_length = polls = 0;
}

TEST(a_report_does_not_wait_for_the_port_and_arrives_later)
{
    begin();
    log_report("%s", "a line that is several times as long as the port's buffer");
    serial_write(SERIAL_CONSOLE, "text\n", 5);
    CHECK(polls < POLLS_TO_EMPTY && wire_length == FIFO_BYTES);
    while (serial_send(SERIAL_LOG))
        continue;
    CHECK_STR(wire,
              "chcore: a line that is several times as long as the port's buffer\r\ntext\r\n");
}

TEST(a_writer_that_waits_its_turn_loses_nothing)
{
    begin();
    for (int i = 0; i < 1000; i++) {
        while (serial_send(SERIAL_LOG) > 256)
            continue;
        log_report("%d", 1000 + i);
    }
    serial_flush();
    REQUIRE(wire_length == 1000 * strlen("chcore: 1000\r\n"));
    CHECK_STR(wire + wire_length - 14, "chcore: 1999\r\n");
}

TEST(a_full_queue_drops_whole_reports_and_never_the_last_words)
{
    begin();
    for (int i = 0; i < 1000; i++)
        log_report("%d", 1000 + i);
    CHECK(polls < 1100);
    log_line("stop");
    CHECK(in_fifo == 0 && wire_length % 14 == 0 && wire_length < 14000);
    CHECK_STR(wire + wire_length - 14, "chcore: stop\r\n");
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
