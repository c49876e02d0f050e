/*
 * Keeps the real kernel's side of the contract with `chcore run`, but ends as the boot option `act`
 * says: the real one cannot be asked to panic or to triple-fault.
 */
#include <stdbool.h>
#include <stdint.h>

#define COM1 0x3f8
#define COM2 0x2f8
#define LINE_STATUS 5
#define DATA_READY 0x01
#define TRANSMITTER_EMPTY 0x20
#define DEBUG_EXIT 0xf4

enum {
    TAG_END = 0,
    TAG_COMMAND_LINE = 1,
    TAG_MODULE = 3
};

struct tag {
    uint32_t type;
    uint32_t size;
    uint32_t words[];
};

static uint8_t in(uint16_t port)
{
    uint8_t value;

    __asm__ volatile("inb %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static void out(uint16_t port, uint8_t value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

static void put(uint16_t port, uint8_t byte)
{
    while (!(in(port + LINE_STATUS) & TRANSMITTER_EMPTY))
        continue;
    out(port, byte);
}

static void print(uint16_t port, const char *text)
{
    while (*text)
        put(port, *text++);
}

static bool contains(const char *text, const char *word)
{
    for (; *text; text++)
        for (int i = 0; text[i] == word[i]; i++)
            if (!word[i + 1])
                return true;
    return false;
}

/* Names each key by a letter, so that Ctrl-C shows as C, until a full stop. */
static void echo_keys(void)
{
    print(COM1, "$ ");
    for (uint8_t key = 0; key != '.';) {
        while (!(in(COM1 + LINE_STATUS) & DATA_READY))
            continue;
        key = in(COM1);
        put(COM1, key < ' ' ? key + '@' : key);
    }
}

_Noreturn void stand_in_main(const uint8_t *information)
{
    static const struct tag no_module = {0};
    const struct tag *tag, *last_module = &no_module;
    const char *options = "";

    for (information += 8; (tag = (const struct tag *)information)->type != TAG_END;) {
        if (tag->type == TAG_COMMAND_LINE)
            options = (const char *)tag->words;
        if (tag->type == TAG_MODULE)
            last_module = tag;
        information += (tag->size + 7) & ~7u;
    }
    uint16_t log = contains(options, "log=com2") ? COM2 : COM1;

    print(log, "options: ");
    print(log, options);
    print(log, "\n");
    if (contains(options, "act=dump") && last_module != &no_module)
        for (uint32_t at = last_module->words[0]; at < last_module->words[1]; at++)
            put(COM1, *(const uint8_t *)(uintptr_t)at);
    if (contains(options, "act=keys"))
        echo_keys();
    if (contains(options, "act=pretend"))
        print(COM1, "chcore: power off, status 0\n");
    if (contains(options, "act=reset") || contains(options, "act=pretend"))
        __asm__ volatile("lidt %0; ud2" : : "m"(no_module));
    if (!contains(options, "act=hang")) {
        bool panic = contains(options, "act=panic");

        print(log, panic ? "chcore: panic: as asked\n" : "chcore: power off, status 42\n");
        out(DEBUG_EXIT, 0);
    }
    for (;;)
        __asm__ volatile("cli; hlt");
}
