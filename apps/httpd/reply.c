/* printf would cost more than all the rest of a request, so replies are pieced together by hand. */
#include "reply.h"

#include <time.h>

struct wording {
    struct text status_line;
    struct text page;
};

static struct wording wording_of(enum http_status status)
{
    switch (status) {
#define STATUS(name, code, phrase, advice)                                 \
    case HTTP_##name:                                                      \
        return (struct wording){TEXT("HTTP/1.1 " #code " " phrase "\r\n"), \
                                TEXT(#code " " phrase "\n" advice "\n")};
        HTTP_STATUSES(STATUS)
#undef STATUS
    default:
        __builtin_trap(); /* HTTP_INCOMPLETE is not an answer */
    }
}

static char *put(char *out, struct text text)
{
    memcpy(out, text.at, text.length);
    return out + text.length;
}

static char *put_number(char *out, uint64_t number)
{
    char *end = out + 1;
    for (uint64_t tenth = number / 10, power = 1; power <= tenth; power *= 10)
        end++;
    for (char *digit = end; digit > out; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

static char *put_date(char *out)
{
    static char field[sizeof("Date: Thu, 01 Jan 1970 00:00:00 GMT\r\n")];
    static time_t written_at = -1;
    static bool is_known;

    time_t now = time(NULL);
    if (now != written_at) {
        struct tm parts;
        is_known = gmtime_r(&now, &parts) &&
                   strftime(field, sizeof(field), "Date: %a, %d %b %Y %H:%M:%S GMT\r\n", &parts) ==
                       sizeof(field) - 1;
        written_at = now;
    }
    return is_known ? put(out, (struct text){field, sizeof(field) - 1}) : out;
}

/* Ends the last field, says what becomes of the connection, and adds the empty line. */
static inline char *end_head(char *out, const struct http_request *request)
{
    if (!request->keep_alive)
        out = put(out, TEXT("\r\nConnection: close"));
    else if (request->is_http_1_0)
        out = put(out, TEXT("\r\nConnection: keep-alive"));
    return put(out, TEXT("\r\n\r\n"));
}

/* The fields of a reply that has a body, and the empty line. */
static char *finish_head(char *out, const struct http_request *request, struct text type,
                         uint64_t length)
{
    out = put_date(out);
    out = put(out, TEXT("Content-Type: "));
    out = put(out, type);
    out = put(out, TEXT("\r\nContent-Length: "));
    out = put_number(out, length);
    return end_head(out, request);
}

static char *finish_with_page(char *out, const struct http_request *request, struct text page)
{
    out = finish_head(out, request, TEXT("text/plain; charset=utf-8"), page.length);
    return request->method == HTTP_HEAD ? out : put(out, page);
}

char *reply_file_head(char *out, const struct http_request *request, const struct site_file *file)
{
    out = put(out, wording_of(HTTP_OK).status_line);
    return finish_head(out, request, file->type, file->size);
}

char *reply_redirect(char *out, const struct http_request *request,
                     const struct http_path *directory)
{
    struct wording wording = wording_of(HTTP_MOVED);

    /* From the clean path and not the target: "//dir/" would send a browser to another host. */
    out = put(out, wording.status_line);
    out = put(out, TEXT("Location: "));
    out = http_encode_path(out, (struct text){directory->name, directory->length});
    out = put(out, TEXT("/"));
    out = put(out, directory->query);
    out = put(out, TEXT("\r\n"));
    return finish_with_page(out, request, wording.page);
}

char *reply_not_modified(char *out, const struct http_request *request)
{
    out = put_date(put(out, wording_of(HTTP_NOT_MODIFIED).status_line));
    return end_head(out - TEXT("\r\n").length, request);
}

char *reply_error(char *out, const struct http_request *request, enum http_status status)
{
    struct wording wording = wording_of(status);

    out = put(out, wording.status_line);
    if (status == HTTP_BAD_METHOD)
        out = put(out, TEXT("Allow: GET, HEAD\r\n"));
    return finish_with_page(out, request, wording.page);
}
