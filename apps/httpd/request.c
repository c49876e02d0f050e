/*
 * Lenient where people differ harmlessly: bare LF, empty lines first, any case in field names.
 * Strict wherever two parsers could disagree on where a request ends: folded lines, space before a
 * colon, stray CRs, and lengths that contradict each other.
 */
#include "request.h"

/* What the fields said. */
struct fields {
    unsigned hosts;
    uint64_t length;
    bool has_length;
    bool has_encoding;
    bool has_expectation;
    bool asks_close;
    bool asks_keep_alive;
};

static bool is_token(struct text text)
{
    static const bool allowed[256] = {
        ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['^' ... 'z'] = true, ['#' ... '\''] = true,
        ['!'] = true,         ['*'] = true,         ['+'] = true,         ['-'] = true,
        ['.'] = true,         ['|'] = true,         ['~'] = true,
    };
    for (size_t i = 0; i < text.length; i++)
        if (!allowed[(unsigned char)text.at[i]])
            return false;
    return text.length > 0;
}

/* Bytes above 127 pass, since clients send UTF-8 names unescaped. */
static bool is_target(struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.at[i] <= ' ' || text.at[i] == '\x7f')
            return false;
    return text.length > 0;
}

static bool is_field_value(struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.at[i] == '\r' || text.at[i] == '\0')
            return false;
    return true;
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static enum http_status parse_version(struct text version, struct http_request *request)
{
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
    if (!text_split(&line, ' ', &method) || !is_token(method))
        return HTTP_BAD_REQUEST;
    if (text_equals(method, TEXT("GET")))
        request->method = HTTP_GET;
    else if (text_equals(method, TEXT("HEAD")))
        request->method = HTTP_HEAD;

    line = text_trim(line);
    if (!text_split(&line, ' ', &request->target) || !is_target(request->target))
        return HTTP_BAD_REQUEST;
    return parse_version(text_trim(line), request);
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

static bool parse_field(struct text line, struct fields *fields)
{
    struct text name;
    if (!text_split(&line, ':', &name) || !is_token(name) || !is_field_value(line))
        return false;

    if (text_matches(name, TEXT("host")))
        fields->hosts++;
    else if (text_matches(name, TEXT("connection")))
        parse_connection(line, fields);
    else if (text_matches(name, TEXT("content-length")))
        return parse_length(line, fields);
    else if (text_matches(name, TEXT("transfer-encoding")))
        fields->has_encoding = true;
    else if (text_matches(name, TEXT("expect")))
        fields->has_expectation = true;
    return true;
}

static enum http_status judge(const struct fields *fields, struct http_request *request)
{
    if (fields->hosts > 1 || (fields->hosts == 0 && !request->is_http_1_0) ||
        (fields->has_encoding && fields->has_length))
        return HTTP_BAD_REQUEST;
    if (fields->length > HTTP_MAX_BODY_BYTES)
        return HTTP_BODY_TOO_LARGE;

    /* A client that waits for "100 Continue" may or may not send its body after our answer. */
    bool end_is_known = !fields->has_encoding && !(fields->has_expectation && fields->length);
    bool wants_more = !fields->asks_close && (!request->is_http_1_0 || fields->asks_keep_alive);
    request->keep_alive = end_is_known && wants_more;
    request->body_bytes = fields->length;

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
