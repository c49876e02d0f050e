/* Keys from the console, with a terminal's escape sequences decoded. */
#pragma once

#define CONTROL(letter) ((letter)&0x1f)

/* Any other key is its byte. The cursor keys arrive as the control keys that do the same. */
enum {
    KEY_ENTER = '\n',
    KEY_BACKSPACE = CONTROL('H'),
    KEY_INTERRUPT = CONTROL('C'),
    KEY_HOME = CONTROL('A'),
    KEY_END = CONTROL('E'),
    KEY_LEFT = CONTROL('B'),
    KEY_RIGHT = CONTROL('F'),
    KEY_UP = CONTROL('P'),
    KEY_DOWN = CONTROL('N'),
    KEY_UNKNOWN = 0,
    KEY_DELETE = -1,
    KEY_NO_INPUT = -2,
};

/* Reads no further than the key, so that what was typed ahead is left for the next program. */
int key_read(void);
