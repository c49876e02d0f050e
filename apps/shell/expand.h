/* Turns a word that parse_line accepted into arguments. Pure, and also compiles for the host. */
#pragma once

#include "parse.h"

/* Grows like an argv: once anything is in it, items[count] is NULL. */
struct fields {
    char **items;
    size_t count;
};

/* The value of a parameter such as "?" or "NAME", or NULL. It is used before the next look-up. */
typedef const char *parameter_lookup(const char *name);

/* Removes quotes and expands `$`. Unquoted values are split at blanks, so this adds any number. */
void expand_word(struct span word, parameter_lookup *lookup, struct fields *fields);

/* The same without splitting, for an assignment or a file's name. The caller frees the result. */
char *expand_whole(struct span word, parameter_lookup *lookup);

/* Takes over `item`, which is from malloc. */
void fields_add(struct fields *fields, char *item);
void fields_free(struct fields *fields);
