#include "expand.h"

#include <stdlib.h>
#include <string.h>

#include "memory.h"

struct expander {
    parameter_lookup *lookup;
    struct fields *fields; /* NULL: do not split */
    struct text field;     /* has bytes once it has begun, if only with "" */
};

void fields_add(struct fields *fields, char *item)
{
    fields->items = resize(fields->items, fields->count + 2, sizeof(char *));
    fields->items[fields->count++] = item;
    fields->items[fields->count] = NULL;
}

static void finish_field(struct expander *expander)
{
    if (expander->field.bytes)
        fields_add(expander->fields, expander->field.bytes);
    expander->field = (struct text){0};
}

/* `at` is on a `$`. Gives what follows the parameter. */
static const char *expand_parameter(struct expander *expander, const char *at, bool quoted)
{
    size_t brace = at[1] == '{';
    const char *start = at + 1 + brace;
    size_t length = parameter_length(start);

    if (length == 0) {
        text_add(&expander->field, at, 1);
        return at + 1;
    }
    char *name = copy_of(start, length);
    for (const char *value = expander->lookup(name); value && *value; value++) {
        if (expander->fields && !quoted && strchr(" \t\n", *value))
            finish_field(expander);
        else
            text_add(&expander->field, value, 1);
    }
    free(name);
    return start + length + brace;
}

static void expand(struct expander *expander, struct span word)
{
    char quote = '\0';

    for (const char *at = word.start; at < word.end;) {
        if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = (char)(quote ? '\0' : *at);
            text_add(&expander->field, at++, 0);
        } else if (*at == '$' && quote != '\'') {
            at = expand_parameter(expander, at, quote);
        } else if (*at == '\\' && (!quote || (quote == '"' && strchr("$`\"\\\n", at[1])))) {
            if (at[1] != '\n')
                text_add(&expander->field, at + 1, 1);
            at += 2;
        } else {
            text_add(&expander->field, at++, 1);
        }
    }
}

void expand_word(struct span word, parameter_lookup *lookup, struct fields *fields)
{
    struct expander expander = {.lookup = lookup, .fields = fields};

    expand(&expander, word);
    finish_field(&expander);
}

char *expand_whole(struct span word, parameter_lookup *lookup)
{
    struct expander expander = {.lookup = lookup};

    text_add(&expander.field, "", 0);
    expand(&expander, word);
    return expander.field.bytes;
}

void fields_free(struct fields *fields)
{
    for (size_t i = 0; i < fields->count; i++)
        free(fields->items[i]);
    free(fields->items);
    *fields = (struct fields){0};
}
