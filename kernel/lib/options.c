#include <lib/options.h>

char boot_options[BOOT_OPTIONS_BYTES];

static size_t span(const char *text, char end)
{
    size_t length = 0;

    while (text[length] && text[length] != end)
        length++;
    return length;
}

bool boot_option_is(const char *setting)
{
    size_t key = span(setting, '=') + 1;
    bool matches = false;

    for (const char *word = boot_options; *word;) {
        size_t length = span(word, ' ');
        if (length >= key && !memcmp(word, setting, key))
            matches = length == span(setting, ' ') && !memcmp(word, setting, length);
        word += length ? length : 1;
    }
    return matches;
}
