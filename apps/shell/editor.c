/*
 * A serial line tells no width, so the screen is kept up to date with nothing but backspaces and
 * by typing over it. A UTF-8 character is taken to fill one column.
 */
#include "editor.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "keys.h"
#include "memory.h"

#define HISTORY_LINES 100

static char *history[HISTORY_LINES]; /* the newest first */
static size_t history_count;

struct editor {
    const char *prompt;
    char *text;
    size_t length;
    size_t cursor;
    size_t age; /* 0 for the line being written, else its place in the history plus one */
    char draft[EDITOR_LINE_BYTES];
    bool overflowed;
};

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static size_t columns(const struct editor *editor, size_t from, size_t to)
{
    size_t count = 0;

    for (; from < to; from++)
        count += !is_continuation(editor->text[from]);
    return count;
}

static size_t character_before(const struct editor *editor)
{
    size_t at = editor->cursor;

    while (at > 0 && is_continuation(editor->text[--at]))
        continue;
    return at;
}

static size_t character_after(const struct editor *editor)
{
    size_t at = editor->cursor;

    while (at < editor->length && is_continuation(editor->text[++at]))
        continue;
    return at;
}

static size_t word_before(const struct editor *editor)
{
    size_t at = editor->cursor;

    while (at > 0 && editor->text[at - 1] == ' ')
        at--;
    while (at > 0 && editor->text[at - 1] != ' ')
        at--;
    return at;
}

static void repeat(char c, size_t count)
{
    while (count--)
        putchar(c);
}

static void move_to(struct editor *editor, size_t to)
{
    if (to < editor->cursor)
        repeat('\b', columns(editor, to, editor->cursor));
    else
        fwrite(editor->text + editor->cursor, 1, to - editor->cursor, stdout);
    editor->cursor = to;
}

/* Puts `bytes` in place of [from, to), and the cursor after them. */
static void replace(struct editor *editor, size_t from, size_t to, const char *bytes, size_t size)
{
    size_t old_columns = columns(editor, from, editor->length);

    move_to(editor, from);
    memmove(editor->text + from + size, editor->text + to, editor->length - to + 1);
    memcpy(editor->text + from, bytes, size);
    editor->length = editor->length - (to - from) + size;
    move_to(editor, editor->length);

    size_t new_columns = columns(editor, from, editor->length);
    if (old_columns > new_columns) {
        repeat(' ', old_columns - new_columns);
        repeat('\b', old_columns - new_columns);
    }
    move_to(editor, from + size);
}

static void erase(struct editor *editor, size_t from, size_t to)
{
    replace(editor, from, to, "", 0);
}

/* Takes the rest of a UTF-8 character too, so that the screen never gets half of one. */
static void insert(struct editor *editor, int first)
{
    size_t wanted = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 1;
    char bytes[4] = {(char)first};
    size_t size = 1;

    while (size < wanted) {
        int key = key_read();
        if (key < 0 || !is_continuation((char)key))
            return;
        bytes[size++] = (char)key;
    }
    if (editor->length + size < EDITOR_LINE_BYTES)
        replace(editor, editor->cursor, editor->cursor, bytes, size);
    else
        editor->overflowed = true;
}

static void recall(struct editor *editor, size_t age)
{
    if (editor->age == 0)
        memcpy(editor->draft, editor->text, editor->length + 1);
    const char *text = age ? history[age - 1] : editor->draft;
    editor->age = age;
    replace(editor, 0, editor->length, text, strlen(text));
}

static void remember(const char *text)
{
    if (text[strspn(text, " ")] == '\0' || (history_count && strcmp(history[0], text) == 0))
        return;
    if (history_count == HISTORY_LINES)
        free(history[--history_count]);
    memmove(history + 1, history, history_count++ * sizeof(history[0]));
    history[0] = copy_of(text, strlen(text));
}

static void edit(struct editor *editor, int key)
{
    switch (key) {
    case KEY_LEFT:
        move_to(editor, character_before(editor));
        break;
    case KEY_RIGHT:
        move_to(editor, character_after(editor));
        break;
    case KEY_HOME:
        move_to(editor, 0);
        break;
    case KEY_END:
        move_to(editor, editor->length);
        break;
    case KEY_UP:
        if (editor->age < history_count)
            recall(editor, editor->age + 1);
        break;
    case KEY_DOWN:
        if (editor->age > 0)
            recall(editor, editor->age - 1);
        break;
    case KEY_BACKSPACE:
        erase(editor, character_before(editor), editor->cursor);
        break;
    case KEY_DELETE:
    case CONTROL('D'):
        erase(editor, editor->cursor, character_after(editor));
        break;
    case CONTROL('K'):
        erase(editor, editor->cursor, editor->length);
        break;
    case CONTROL('U'):
        erase(editor, 0, editor->cursor);
        break;
    case CONTROL('W'):
        erase(editor, word_before(editor), editor->cursor);
        break;
    case CONTROL('L'):
        printf("\033[H\033[2J%s%s", editor->prompt, editor->text);
        repeat('\b', columns(editor, editor->cursor, editor->length));
        break;
    default:
        if (key >= ' ' || key == '\t')
            insert(editor, key == '\t' ? ' ' : key);
    }
}

static enum editor_result edit_line(struct editor *editor)
{
    for (;;) {
        fflush(stdout);
        int key = key_read();
        if (key == KEY_NO_INPUT || (key == CONTROL('D') && editor->length == 0))
            return EDITOR_END;
        if (key == KEY_INTERRUPT)
            return EDITOR_INTERRUPTED;
        if (key == KEY_ENTER)
            return EDITOR_LINE;
        edit(editor, key);
    }
}

enum editor_result editor_read(const char *prompt, char line[EDITOR_LINE_BYTES])
{
    struct editor editor = {.prompt = prompt, .text = line};
    struct termios usual;

    tcgetattr(STDIN_FILENO, &usual);
    struct termios raw = usual;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_iflag &= ~(tcflag_t)ICRNL;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);

    line[0] = '\0';
    fputs(prompt, stdout);
    enum editor_result result = edit_line(&editor);
    move_to(&editor, editor.length);
    puts(result == EDITOR_INTERRUPTED ? "^C" : "");
    if (result == EDITOR_LINE && editor.overflowed) {
        printf("sh: the line is longer than %d bytes, and was not run\n", EDITOR_LINE_BYTES - 1);
        result = EDITOR_INTERRUPTED;
    }
    fflush(stdout);
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);

    if (result == EDITOR_LINE)
        remember(line);
    return result;
}
