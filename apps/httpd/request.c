/*
 * Lenient where people differ harmlessly: bare LF, empty lines first, any case in field names.
 * Strict wherever two parsers could disagree on where a request ends: folded lines, space before a
 * colon, stray CRs, and lengths that contradict each other.
 */
#include "request.h"

#include "host.h"

#define RUN_STRIDE 8 /* bytes that a scan looks at in one turn of its loop */

/* What the fields said. */
struct fields {
    unsigned hosts;
    uint64_t length;
    bool has_length;
    bool has_encoding;
    bool ends_chunked;
    bool has_other_coding;
    bool has_condition;
    bool has_expectation;
    bool asks_close;
    bool asks_keep_alive;
};

/* What a byte may be part of. CR and LF are in no class, so a line's ending stops every scan. */
enum {
    IN_VALUE = 1 << 0,
    IN_TARGET = 1 << 1, /* bytes above 127 too, since clients send UTF-8 names unescaped */
    IN_TOKEN = 1 << 2,
    IN_HOST = 1 << 3, /* the usual bytes of a host's name, which need no closer look */
    VISIBLE = IN_VALUE | IN_TARGET,
    WORD = VISIBLE | IN_TOKEN,
    NAME = WORD | IN_HOST,
};

/* clang-format off */
static const unsigned char classes[256] = {
    [1 ... '\t'] = IN_VALUE, ['\v' ... '\f'] = IN_VALUE, ['\r' + 1 ... ' '] = IN_VALUE,
    ['!'] = WORD, ['"'] = VISIBLE, ['#' ... '\''] = WORD, ['(' ... ')'] = VISIBLE,
    ['*' ... '+'] = WORD, [','] = VISIBLE, ['-' ... '.'] = NAME, ['/'] = VISIBLE,
    ['0' ... '9'] = NAME, [':' ... '@'] = VISIBLE, ['A' ... 'Z'] = WORD, ['[' ... ']'] = VISIBLE,
    ['^' ... '`'] = WORD, ['a' ... 'z'] = NAME,
    ['{'] = VISIBLE, ['|'] = WORD, ['}'] = VISIBLE, ['~'] = WORD,
    [0x7f] = IN_VALUE, [0x80 ... 0xff] = VISIBLE,
};
/* clang-format on */

static inline const char *end_of_run(const char *at, unsigned class)
{
    for (;; at += RUN_STRIDE) {
#pragma GCC unroll 8
        for (int i = 0; i < RUN_STRIDE; i++) {
            if (!(classes[(unsigned char)at[i]] & class))
                return at + i;
        }
    }
}

/* Takes the bytes of a class from the start of what is left of a line that has ended. */
static inline struct text take_run(struct text *line, unsigned class)
{
    struct text run = {line->at, (size_t)(end_of_run(line->at, class) - line->at)};

    *line = text_after(*line, run.length);
    return run;
}

/* The same, for a run that must not be empty and must be followed by `separator`. */
static inline bool take_word(struct text *line, unsigned class, char separator, struct text *word)
{
    *word = take_run(line, class);
    if (!word->length || line->at[0] != separator)
        return false;
    *line = text_after(*line, 1);
    return true;
}

static inline void skip_blanks(struct text *line)
{
    while (is_blank(line->at[0]))
        *line = text_after(*line, 1);
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static enum http_status parse_version(struct text version, struct http_request *request)
{
    if (text_equals(version, TEXT("HTTP/1.1")))
        return HTTP_OK;
    version = text_trim(version);
    if (version.length != TEXT("HTTP/1.1").length || memcmp(version.at, "HTTP/", 5) != 0 ||
        !is_digit(version.at[5]) || version.at[6] != '.' || !is_digit(version.at[7]))
        return HTTP_BAD_REQUEST;
    if (version.at[5] != '1')
        return HTTP_BAD_VERSION;
    request->is_http_1_0 = version.at[7] == '0';
    return HTTP_OK;
}

static enum http_status parse_request_line(struct text line, struct http_request *request)
{
    struct text method;
    if (text_starts(line, TEXT("GET "))) {
        request->method = HTTP_GET;
        line = text_after(line, TEXT("GET ").length);
    } else if (!take_word(&line, IN_TOKEN, ' ', &method)) {
        return HTTP_BAD_REQUEST;
    } else if (text_equals(method, TEXT("HEAD"))) {
        request->method = HTTP_HEAD;
    }

    skip_blanks(&line);
    if (!take_word(&line, IN_TARGET, ' ', &request->target))
        return HTTP_BAD_REQUEST;
    return parse_version(line, request);
}

static void parse_connection(struct text options, struct fields *fields)
{
    while (options.length) {
        struct text option;
        text_split(&options, ',', &option);
        option = text_trim(option);
        fields->asks_close |= text_matches(option, TEXT("close"));
        fields->asks_keep_alive |= text_matches(option, TEXT("keep-alive"));
    }
}

/* Only "chunked" says where a body ends, so it has to be the last coding, and may come only once.
 */
static bool parse_codings(struct text codings, struct fields *fields)
{
    fields->has_encoding = true;
    while (codings.length) {
        struct text coding;
        text_split(&codings, ',', &coding);
        coding = text_trim(coding);
        if (!coding.length)
            continue;
        if (fields->ends_chunked)
            return false;
        fields->ends_chunked = text_matches(coding, TEXT("chunked"));
        fields->has_other_coding |= !fields->ends_chunked;
    }
    return true;
}

static bool parse_length(struct text value, struct fields *fields)
{
    uint64_t length;
    if (!text_to_number(text_trim(value), &length) ||
        (fields->has_length && length != fields->length))
        return false;
    fields->has_length = true;
    fields->length = length;
    return true;
}

static inline bool is_host_value(struct text value)
{
    skip_blanks(&value);
    return end_of_run(value.at, IN_HOST) == value.at + value.length ||
           http_is_host(text_trim(value));
}

static bool parse_field(struct text line, struct fields *fields)
{
    struct text name;
    if (!take_word(&line, IN_TOKEN, ':', &name))
        return false;
    if (text_matches(name, TEXT("host")))
        return fields->hosts++ == 0 && is_host_value(line);
    struct text value = take_run(&line, IN_VALUE);
    if (line.length)
        return false;

    if (text_matches(name, TEXT("connection")))
        parse_connection(value, fields);
    else if (text_matches(name, TEXT("content-length")))
        return parse_length(value, fields);
    else if (text_matches(name, TEXT("transfer-encoding")))
        return parse_codings(value, fields);
    else if (text_matches(name, TEXT("expect")))
        fields->has_expectation = true;
    else if (name.length > 3 && text_matches((struct text){name.at, 3}, TEXT("if-")))
        fields->has_condition = true;
    return true;
}

static enum http_status judge(const struct fields *fields, struct http_request *request)
{
    if (fields->hosts == 0 && !request->is_http_1_0)
        return HTTP_BAD_REQUEST;
    if (fields->has_encoding) { /* RFC 9112, sections 6.1 and 6.3 */
        if (fields->has_length || request->is_http_1_0 || !fields->ends_chunked)
            return HTTP_BAD_REQUEST;
        if (fields->has_other_coding)
            return HTTP_UNKNOWN_CODING;
    }
    if (fields->length > HTTP_MAX_BODY_BYTES)
        return HTTP_BODY_TOO_LARGE;

    /* A client that waits for "100 Continue" may or may not send its body after our answer. */
    bool end_is_known = !fields->has_encoding && !(fields->has_expectation && fields->length);
    bool wants_more = !fields->asks_close && (!request->is_http_1_0 || fields->asks_keep_alive);
    request->keep_alive = end_is_known && wants_more;
    request->body_bytes = fields->length;
    request->is_conditional = fields->has_condition;

    if (request->method == HTTP_OTHER_METHOD)
        return HTTP_BAD_METHOD;
    return fields->has_encoding ? HTTP_LENGTH_REQUIRED : HTTP_OK;
}

enum http_status http_parse_request(struct text input, struct http_request *request)
{
    enum http_status unfinished = HTTP_INCOMPLETE;
    struct text rest = input;
    struct text line;
    bool ended;

    *request = (struct http_request){0};
    if (input.length >= HTTP_MAX_HEAD_BYTES) {
        rest.length = HTTP_MAX_HEAD_BYTES;
        unfinished = HTTP_HEAD_TOO_LARGE;
    }

    do
        ended = text_take_line(&rest, &line);
    while (ended && line.length == 0);
    if (line.length > HTTP_MAX_LINE_BYTES)
        return HTTP_TARGET_TOO_LONG;
    if (!ended)
        return unfinished;
    enum http_status status = parse_request_line(line, request);
    if (status != HTTP_OK)
        return status;

    struct fields fields = {0};
    while (text_take_line(&rest, &line)) {
        if (line.length == 0) {
            request->head_bytes = (size_t)(rest.at - input.at);
            return judge(&fields, request);
        }
        if (!parse_field(line, &fields))
            return HTTP_BAD_REQUEST;
    }
    return unfinished;
}
