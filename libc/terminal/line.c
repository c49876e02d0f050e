#include "terminal/line.h"

#include <string.h>

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ' && byte != '\n' && byte != '\t';
}

static void show(const struct line *line, line_echo *echo, const char *bytes, size_t size)
{
    if (line->modes.c_lflag & ECHO)
        echo(bytes, size);
}

/* One character, which in UTF-8 is a first byte and its continuations. */
static void erase(struct line *line, line_echo *echo)
{
    static const char rub_out[] = "\b \b\b \b";

    if (!line->length)
        return;
    do
        line->length--;
    while (line->length && (line->bytes[line->length] & 0xc0) == 0x80);
    show(line, echo, rub_out, is_control(line->bytes[line->length]) ? 6 : 3);
}

static void append(struct line *line, char byte, line_echo *echo)
{
    const char caret[] = {'^', (char)(byte + '@')};

    line->bytes[line->length++] = byte;
    if (is_control(byte))
        show(line, echo, caret, sizeof(caret));
    else
        show(line, echo, &byte, 1);
}

void line_type(struct line *line, char byte, line_echo *echo)
{
    const cc_t *special = line->modes.c_cc;

    if (byte == '\r' && line->modes.c_iflag & ICRNL)
        byte = '\n';
    if (!(line->modes.c_lflag & ICANON)) {
        append(line, byte, echo);
    } else if ((cc_t)byte == special[VERASE] || byte == '\b') {
        erase(line, echo);
    } else if ((cc_t)byte == special[VKILL]) {
        while (line->length)
            erase(line, echo);
    } else if ((cc_t)byte == special[VEOF]) {
        line->complete = true;
    } else {
        append(line, byte, echo);
        /* A longer line is delivered in pieces, so nothing is lost. */
        line->complete = byte == '\n' || line->length == LINE_BYTES;
    }
}

bool line_is_readable(const struct line *line)
{
    return line->complete || (line->length && !(line->modes.c_lflag & ICANON));
}

size_t line_take(struct line *line, void *bytes, size_t size)
{
    if (size > line->length)
        size = line->length;
    memcpy(bytes, line->bytes, size);
    line->length -= size;
    memmove(line->bytes, line->bytes + size, line->length);
    line->complete = line->complete && line->length;
    return size;
}

void line_discard(struct line *line)
{
    line->length = 0;
    line->complete = false;
}
