#include "keys.h"

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

#define ESCAPE 0x1b
#define RUBOUT 0x7f

static int read_byte(void)
{
    unsigned char byte;
    ssize_t count = read(STDIN_FILENO, &byte, 1);

    if (count == 1)
        return byte;
    return count < 0 && errno == EINTR ? KEY_INTERRUPT : KEY_NO_INPUT;
}

static int numbered_key(unsigned number)
{
    if (number == 1 || number == 7)
        return KEY_HOME;
    if (number == 4 || number == 8)
        return KEY_END;
    return number == 3 ? KEY_DELETE : KEY_UNKNOWN;
}

/* After ESC [ or ESC O: parameters, and then a final byte from @ to ~. */
static int read_sequence(void)
{
    unsigned number = 0;
    int byte = read_byte();

    for (; byte >= '0' && byte <= '9'; byte = read_byte())
        number = number * 10 + (unsigned)(byte - '0');
    while (byte >= ' ' && byte < '@')
        byte = read_byte();

    switch (byte) {
    case 'A':
        return KEY_UP;
    case 'B':
        return KEY_DOWN;
    case 'C':
        return KEY_RIGHT;
    case 'D':
        return KEY_LEFT;
    case 'H':
        return KEY_HOME;
    case 'F':
        return KEY_END;
    case '~':
        return numbered_key(number);
    default:
        return byte < ' ' ? byte : KEY_UNKNOWN;
    }
}

int key_read(void)
{
    static bool after_return;
    int key = read_byte();

    if (key == '\n' && after_return)
        key = read_byte();
    if (key == ESCAPE) {
        key = read_byte();
        if (key == '[' || key == 'O')
            key = read_sequence();
    }
    after_return = key == '\r';
    if (key == '\r')
        return KEY_ENTER;
    return key == RUBOUT ? KEY_BACKSPACE : key;
}
