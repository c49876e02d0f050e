#include "config.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

struct parser {
    struct config *config;
    config_error *report;
    unsigned line;
};

__attribute__((format(printf, 2, 3))) static bool fail(const struct parser *parser,
                                                       const char *format, ...)
{
    char cause[160];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof(cause), format, arguments);
    va_end(arguments);
    parser->report(parser->line, cause);
    return false;
}

bool is_valid_name(const char *name)
{
    size_t length = strlen(name);

    for (size_t i = 0; i < length; i++)
        if (name[i] <= ' ' || name[i] > '~' || name[i] == '/')
            return false;
    return length < PROCESS_NAME_BYTES && strspn(name, "0123456789") < length;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

struct words {
    size_t count;
    size_t starts[CONFIG_MAX_ARGUMENTS + 2];
    size_t used;
    char text[CONFIG_LINE_BYTES];
};

/* Moves one word from `*at` to `words`, without its quotes. */
static bool take_word(const struct parser *parser, const char **at, const char *end,
                      struct words *words)
{
    char quote = '\0';

    if (words->count == CONFIG_MAX_ARGUMENTS + 2)
        return fail(parser, "more than %d arguments", CONFIG_MAX_ARGUMENTS);
    words->starts[words->count++] = words->used;
    for (; *at < end && (quote || !is_blank(**at)); ++*at) {
        char c = **at;
        if ((unsigned char)c < ' ' && c != '\t')
            return fail(parser, "a control character (0x%02x)", (unsigned)c);
        if (words->used + 2 > sizeof(words->text)) /* room for this byte and the final NUL */
            return fail(parser, "the line is longer than %d bytes", CONFIG_LINE_BYTES - 1);
        if (c == quote)
            quote = '\0';
        else if (!quote && (c == '"' || c == '\''))
            quote = c;
        else
            words->text[words->used++] = c;
    }
    words->text[words->used++] = '\0';
    return quote ? fail(parser, "the quote %c is not closed", quote) : true;
}

static bool split(const struct parser *parser, const char *at, const char *end, struct words *words)
{
    for (;;) {
        while (at < end && is_blank(*at))
            at++;
        if (at == end || *at == '#')
            return true;
        if (!take_word(parser, &at, end, words))
            return false;
    }
}

static bool parse_pci_ids(const char *ids, struct config_entry *entry)
{
    const char *digits = "0123456789abcdefABCDEF";

    if (strspn(ids, digits) != 4 || ids[4] != ':' || strspn(ids + 5, digits) != 4 || ids[9])
        return false;
    entry->pci_vendor = (uint16_t)strtoul(ids, NULL, 16);
    entry->pci_device = (uint16_t)strtoul(ids + 5, NULL, 16);
    return entry->pci_vendor != 0;
}

/* Gives what follows up to nine digits, or NULL. */
static const char *take_number(const char *text, uint64_t *number)
{
    size_t digits = strspn(text, "0123456789");

    *number = strtoull(text, NULL, 10);
    return digits >= 1 && digits <= 9 ? text + digits : NULL;
}

static bool parse_count(const struct parser *parser, const char *option, uint32_t *count)
{
    uint64_t number;
    const char *rest = take_number(strchr(option, '=') + 1, &number);

    if (!rest || *rest)
        return fail(parser, "`%.40s` needs a whole number of up to 9 digits", option);
    *count = (uint32_t)number;
    return true;
}

static bool parse_time(const struct parser *parser, const char *option, uint64_t *ns)
{
    const char *value = strchr(option, '=') + 1;
    const char *unit = take_number(value, ns);

    if (unit && strcmp(unit, "ms") == 0)
        *ns *= 1000000;
    else if (unit && strcmp(unit, "s") == 0)
        *ns *= 1000000000;
    else if (strcmp(value, "0") != 0 && strcmp(value, "off") != 0)
        return fail(parser, "`%.40s` needs a time such as 250ms or 5s, or `off`", option);
    return true;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool parse_option(const struct parser *parser, const char *option,
                         struct config_entry *entry)
{
    if (starts_with(option, "restarts="))
        return parse_count(parser, option, &entry->restart_limit);
    if (starts_with(option, "backoff="))
        return parse_time(parser, option, &entry->backoff_ns);
    if (starts_with(option, "spin="))
        return parse_time(parser, option, &entry->spin_limit_ns);
    if (starts_with(option, "pci="))
        return parse_pci_ids(option + 4, entry) ||
               fail(parser, "`%.40s` is not a vendor and device such as pci=1af4:1042", option);
    if (strcmp(option, "admin") == 0)
        entry->admin = true;
    else if (strcmp(option, "nowait") == 0)
        entry->nowait = true;
    else if (strcmp(option, "pinned") == 0)
        entry->pinned = true;
    else
        return fail(parser,
                    "an option must be admin, nowait, pinned, pci=ID, restarts=N, backoff=TIME or "
                    "spin=TIME, not `%.40s`",
                    option);
    return true;
}

static bool parse_placement(const struct parser *parser, char *word, struct config_entry *entry)
{
    const char *placement = strsep(&word, ",");

    if (strcmp(placement, "kernel") == 0)
        entry->placement = PLACEMENT_KERNEL;
    else if (strcmp(placement, "shared") == 0)
        entry->placement = PLACEMENT_SHARED;
    else if (strcmp(placement, "user") != 0)
        return fail(parser, "the placement must be `user`, `shared` or `kernel`, not `%.40s`",
                    placement);

    while (word)
        if (!parse_option(parser, strsep(&word, ","), entry))
            return false;
    return true;
}

static bool check_name(const struct parser *parser, const char *name)
{
    const struct config *config = parser->config;

    if (!is_valid_name(name))
        return fail(parser,
                    "`%.40s` is no program name: use 1 to %d printable characters, not all "
                    "digits",
                    name, PROCESS_NAME_BYTES - 1);
    if (strcmp(name, "procmgr") == 0)
        return fail(parser, "procmgr is started by the kernel");
    for (size_t i = 0; i < config->count; i++)
        if (strcmp(config->entries[i].name, name) == 0)
            return fail(parser, "`%s` is on line %u already", name, config->entries[i].line);
    return true;
}

static bool add_entry(const struct parser *parser, struct words *words)
{
    struct config *config = parser->config;
    const char *slash = strrchr(words->text, '/');
    const char *name = slash ? slash + 1 : words->text;

    if (!check_name(parser, name))
        return false;
    if (words->count == 1)
        return fail(parser, "`%s` needs a placement, `user`, `shared` or `kernel`", name);
    if (config->count == CONFIG_MAX_ENTRIES)
        return fail(parser, "more than %d programs", CONFIG_MAX_ENTRIES);

    struct config_entry *entry = &config->entries[config->count];
    *entry = (struct config_entry){.line = parser->line,
                                   .placement = PLACEMENT_USER,
                                   .restart_limit = CONFIG_DEFAULT_RESTARTS,
                                   .backoff_ns = CONFIG_DEFAULT_BACKOFF_NS,
                                   .spin_limit_ns = CONFIG_DEFAULT_SPIN_NS};
    if (!parse_placement(parser, words->text + words->starts[1], entry))
        return false;
    memcpy(entry->name, name, strlen(name) + 1);
    memcpy(entry->words, words->text, words->used);
    entry->argv[0] = entry->words;
    for (size_t i = 2; i < words->count; i++)
        entry->argv[i - 1] = entry->words + words->starts[i];
    config->count++;
    return true;
}

void config_parse(struct config *config, const char *text, size_t size, config_error *report)
{
    struct parser parser = {.config = config, .report = report, .line = 1};
    const char *end = text + size;

    config->count = 0;
    if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
        fail(&parser, "the file is UTF-16; save it as UTF-8");
        return;
    }
    if (size >= strlen(UTF8_MARK) && memcmp(text, UTF8_MARK, strlen(UTF8_MARK)) == 0)
        text += strlen(UTF8_MARK);

    for (; text < end; parser.line++) {
        const char *line = text;
        struct words words = {0};

        while (text < end && *text != '\n' && *text != '\r')
            text++;
        if (split(&parser, line, text, &words) && words.count)
            add_entry(&parser, &words);
        if (text < end && *text == '\r')
            text++;
        if (text < end && *text == '\n')
            text++;
    }
}
