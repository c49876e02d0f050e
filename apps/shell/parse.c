#include "parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"

#define WORD_ENDS " \t\n;&|<>()"

struct parser {
    const char *at;
    struct line *line;
    enum parse_result result;
};

static bool fail(struct parser *parser, enum parse_result result, const char *error)
{
    parser->result = result;
    parser->line->error = error;
    return false;
}

static bool take(struct parser *parser, const char *token)
{
    if (strncmp(parser->at, token, strlen(token)) != 0)
        return false;
    parser->at += strlen(token);
    return true;
}

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

size_t name_length(const char *text)
{
    size_t length = 0;

    if (isdigit((unsigned char)text[0]))
        return 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

size_t parameter_length(const char *text)
{
    return is_one_of(text[0], "?!$#0123456789") ? 1 : name_length(text);
}

/* Skips blanks, joined lines and a comment, but not the newline after it. */
static void skip_space(struct parser *parser)
{
    /* A backslash that ends the input is left for scan_character, which asks for more. */
    while (take(parser, " ") || take(parser, "\t") ||
           (strcmp(parser->at, "\\\n") != 0 && take(parser, "\\\n")))
        continue;
    if (*parser->at == '#')
        parser->at += strcspn(parser->at, "\n");
}

/* One character, with what it escapes, where `$` and `\` are special. */
static bool scan_character(struct parser *parser)
{
    const char *at = parser->at;

    if (at[0] == '`' || (at[0] == '$' && at[1] == '('))
        return fail(parser, PARSE_ERROR, "command substitution is not supported");
    if (at[0] == '$' && is_one_of(at[1], "@*"))
        return fail(parser, PARSE_ERROR, "$@ and $* are not supported; use $1 to $9");
    if (at[0] == '$' && at[1] == '{') {
        size_t length = parameter_length(at + 2);
        if (length == 0 || at[2 + length] != '}')
            return fail(parser, PARSE_ERROR, "only a name may stand in ${ }");
    }
    if (at[0] == '\\' && (at[1] == '\0' || (at[1] == '\n' && at[2] == '\0')))
        return fail(parser, PARSE_INCOMPLETE, "nothing follows the backslash");
    parser->at += at[0] == '\\' || (at[0] == '$' && at[1] == '$') ? 2 : 1;
    return true;
}

static bool scan_quoted(struct parser *parser)
{
    const char *opening = parser->at++;

    while (*parser->at != *opening) {
        if (*parser->at == '\0') {
            parser->at = opening;
            return fail(parser, PARSE_INCOMPLETE, "a quote is not closed");
        }
        if (*opening == '\'')
            parser->at++;
        else if (!scan_character(parser))
            return false;
    }
    parser->at++;
    return true;
}

static bool scan_word(struct parser *parser, struct span *word)
{
    word->start = parser->at;
    while (*parser->at && !is_one_of(*parser->at, WORD_ENDS))
        if (!(is_one_of(*parser->at, "'\"") ? scan_quoted(parser) : scan_character(parser)))
            return false;
    word->end = parser->at;
    return true;
}

static bool parse_redirect(struct parser *parser, struct redirect *redirect)
{
    int fd = isdigit((unsigned char)*parser->at) ? *parser->at++ - '0' : -1;

    if (fd > 2)
        return fail(parser, PARSE_ERROR, "only descriptors 0, 1 and 2 can be redirected");
    redirect->fd = fd >= 0 ? fd : *parser->at == '>';
    if (take(parser, "<<"))
        return fail(parser, PARSE_ERROR, "here-documents (<<) are not supported");
    if (take(parser, "<&") || take(parser, ">&"))
        redirect->kind = REDIRECT_COPY;
    else if (take(parser, ">>"))
        redirect->kind = REDIRECT_APPEND;
    else
        redirect->kind = *parser->at++ == '>' ? REDIRECT_WRITE : REDIRECT_READ;

    skip_space(parser);
    if (!scan_word(parser, &redirect->target))
        return false;
    if (redirect->target.start == redirect->target.end)
        return fail(parser, PARSE_ERROR, "a redirection needs a target");
    return true;
}

static bool is_keyword(struct span word)
{
    static const char *const keywords[] = {"if",   "then",  "elif",  "else", "fi",
                                           "for",  "while", "until", "do",   "done",
                                           "case", "esac",  "{",     "}",    "!"};
    size_t length = (size_t)(word.end - word.start);

    for (size_t i = 0; i < sizeof(keywords) / sizeof(keywords[0]); i++)
        if (strlen(keywords[i]) == length && memcmp(keywords[i], word.start, length) == 0)
            return true;
    return false;
}

static bool parse_command(struct parser *parser, struct command *command)
{
    command->source = (struct span){parser->at, parser->at};
    for (; *parser->at && !is_one_of(*parser->at, "\n;&|"); skip_space(parser)) {
        const char *at = parser->at;
        bool parsed;

        if (is_one_of(*at, "()"))
            return fail(parser, PARSE_ERROR, "parentheses are not supported; use sh -c '...'");
        if (is_one_of(at[isdigit((unsigned char)*at) ? 1 : 0], "<>"))
            parsed = parse_redirect(parser, APPEND(command->redirects, command->redirect_count));
        else
            parsed = scan_word(parser, APPEND(command->words, command->word_count));
        if (!parsed)
            return false;
        command->source.end = parser->at;
    }
    if (command->word_count && is_keyword(command->words[0]))
        return fail(parser, PARSE_ERROR, "if, for, while, case, { } and ! are not supported");
    if (command->source.start == command->source.end)
        return fail(parser, PARSE_ERROR, "a command is missing");
    return true;
}

static bool parse_joiner(struct parser *parser, enum joiner *joiner)
{
    if (take(parser, "&&"))
        *joiner = JOIN_AND;
    else if (take(parser, "||"))
        *joiner = JOIN_OR;
    else if (take(parser, "|"))
        *joiner = JOIN_PIPE;
    else if (take(parser, "&>"))
        return fail(parser, PARSE_ERROR, "&> is not supported; use >FILE 2>&1");
    else if (take(parser, "&"))
        *joiner = JOIN_BACKGROUND;
    else
        take(parser, ";");

    skip_space(parser);
    if (*joiner == JOIN_SEQUENCE || *joiner == JOIN_BACKGROUND)
        return true;
    while (take(parser, "\n"))
        skip_space(parser);
    return *parser->at ? true : fail(parser, PARSE_INCOMPLETE, "a command must follow |, && or ||");
}

enum parse_result parse_line(const char **cursor, struct line *line)
{
    struct parser parser = {.at = *cursor, .line = line, .result = PARSE_OK};

    *line = (struct line){0};
    skip_space(&parser);
    while (*parser.at && !take(&parser, "\n")) {
        struct command *command = APPEND(line->commands, line->count);
        if (!parse_command(&parser, command) || !parse_joiner(&parser, &command->joiner))
            break;
    }
    *cursor = parser.at;
    return parser.result;
}

void line_free(struct line *line)
{
    for (size_t i = 0; i < line->count; i++) {
        free(line->commands[i].words);
        free(line->commands[i].redirects);
    }
    free(line->commands);
}

const char *script_normalize(char *text, size_t size)
{
    static const char utf8_mark[] = "\xef\xbb\xbf";
    const char *from = text;

    if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0)
        return "the file is UTF-16; save it as UTF-8";
    if (strlen(text) != size)
        return "not a script: it holds a NUL byte";
    if (strncmp(text, utf8_mark, strlen(utf8_mark)) == 0)
        from += strlen(utf8_mark);
    for (; *from; from++)
        if (from[0] != '\r' || (from[1] != '\n' && from[1] != '\0'))
            *text++ = *from;
    *text = '\0';
    return NULL;
}
