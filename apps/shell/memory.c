#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *resize(void *array, size_t count, size_t element_size)
{
    void *resized = realloc(array, count * element_size);

    if (!resized) {
        fputs("sh: out of memory\n", stderr);
        exit(2);
    }
    return resized;
}

void text_add(struct text *text, const char *bytes, size_t length)
{
    text->bytes = resize(text->bytes, text->length + length + 1, 1);
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

char *copy_of(const char *bytes, size_t length)
{
    struct text text = {0};

    text_add(&text, bytes, length);
    return text.bytes;
}
