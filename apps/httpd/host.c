#include "host.h"

#include <ctype.h>

/* clang-format off */
static const bool in_name[256] = {
    ['!'] = true, ['$'] = true, ['&' ... '.'] = true, ['0' ... '9'] = true, [';'] = true,
    ['='] = true, ['A' ... 'Z'] = true, ['_'] = true, ['a' ... 'z'] = true, ['~'] = true,
};
/* clang-format on */

static bool is_escape(const unsigned char *at, const unsigned char *end)
{
    return end - at >= 3 && at[0] == '%' && isxdigit(at[1]) && isxdigit(at[2]);
}

/* An address in brackets. Only its letters are checked, as httpd has no use for its value. */
static const unsigned char *skip_literal(const unsigned char *start, const unsigned char *end)
{
    const unsigned char *at = start + 1;

    while (at < end && (in_name[*at] || *at == ':'))
        at++;
    return at < end && *at == ']' && at > start + 1 ? at + 1 : start;
}

bool http_is_host(struct text host)
{
    const unsigned char *at = (const unsigned char *)host.at;
    const unsigned char *end = at + host.length;

    if (at < end && *at == '[') {
        at = skip_literal(at, end);
    } else {
        while (at < end && (in_name[*at] || is_escape(at, end)))
            at++;
    }
    if (at < end && *at == ':') {
        do
            at++;
        while (at < end && *at >= '0' && *at <= '9');
    }
    return at == end;
}
