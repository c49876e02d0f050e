#include "path.h"

#include "host.h"

static int hex_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    if (digit >= 'a' && digit <= 'f')
        return digit - 'a' + 10;
    if (digit >= 'A' && digit <= 'F')
        return digit - 'A' + 10;
    return -1;
}

static bool ends_path(char byte)
{
    return byte == '?' || byte == '#';
}

/* Leaves `target` at its path, which only a whole URL may omit. */
static bool skip_origin(struct text *target)
{
    struct text scheme;
    if (target->length && target->at[0] == '/')
        return true;
    if (!text_split(target, ':', &scheme) || !text_matches(scheme, TEXT("http")) ||
        target->length < 2 || memcmp(target->at, "//", 2) != 0)
        return false;
    *target = text_after(*target, 2);

    struct text host = {target->at, 0};
    for (; target->length && target->at[0] != '/' && !ends_path(target->at[0]); host.length++)
        *target = text_after(*target, 1);
    return host.length && host.at[0] != ':' && http_is_host(host);
}

/* Gives the next byte, decoded, or 0 if it cannot be part of a name. */
static char take_byte(struct text *rest)
{
    const char *at = rest->at;
    if (at[0] != '%') {
        *rest = text_after(*rest, 1);
        return at[0];
    }
    if (rest->length < 3 || hex_value(at[1]) < 0 || hex_value(at[2]) < 0)
        return 0;
    *rest = text_after(*rest, 3);
    return (char)(hex_value(at[1]) * 16 + hex_value(at[2]));
}

/* Applies the last segment if it is "." or "..". False if that would leave the root. */
static bool resolve_dots(struct http_path *path)
{
    const char *end = path->name + path->length;
    if (end[-1] != '.')
        return true;
    if (end[-2] == '/') {
        path->length--;
    } else if (end[-2] == '.' && end[-3] == '/') {
        if (path->length == TEXT("/..").length)
            return false;
        path->length -= TEXT("/..").length;
        while (path->name[path->length - 1] != '/')
            path->length--;
    }
    return true;
}

/* Moves over the bytes that stand for themselves within a segment, for as long as they fit. */
static void copy_plain(struct text *rest, struct http_path *path)
{
    static const bool is_special[256] = {
        ['\0'] = true, ['%'] = true, ['/'] = true, ['?'] = true, ['#'] = true,
    };
    const char *from = rest->at;
    char *to = path->name + path->length;
    size_t room = HTTP_MAX_PATH_BYTES - path->length;
    size_t most = rest->length < room ? rest->length : room;
    size_t count = 0;

    for (; count < most && !is_special[(unsigned char)from[count]]; count++)
        to[count] = from[count];
    path->length += count;
    *rest = text_after(*rest, count);
}

enum http_status http_decode_path(struct text target, struct http_path *path)
{
    if (!skip_origin(&target))
        return HTTP_BAD_REQUEST;

    path->name[0] = '/';
    path->length = 1;
    if (text_starts(target, TEXT("/")))
        target = text_after(target, 1);
    for (;;) {
        copy_plain(&target, path);
        if (!target.length || ends_path(target.at[0]))
            break;
        char byte = take_byte(&target);
        if (byte == 0 || (byte == '/' && !resolve_dots(path)))
            return HTTP_BAD_REQUEST;
        if (byte == '/' && path->name[path->length - 1] == '/')
            continue;
        if (path->length == HTTP_MAX_PATH_BYTES)
            return HTTP_TARGET_TOO_LONG;
        path->name[path->length++] = byte;
    }
    if (!resolve_dots(path))
        return HTTP_BAD_REQUEST;
    path->name[path->length] = '\0';

    path->query = target;
    if (target.length)
        text_split(&target, '#', &path->query);
    return HTTP_OK;
}

bool http_add_index(struct http_path *path)
{
    if (path->name[path->length - 1] != '/')
        return false;
    memcpy(path->name + path->length, HTTP_INDEX_NAME, sizeof(HTTP_INDEX_NAME));
    path->length += TEXT(HTTP_INDEX_NAME).length;
    return true;
}

char *http_encode_path(char *out, struct text name)
{
    static const bool plain[256] = {
        ['-' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true,
        ['_'] = true,         ['~'] = true,
    };
    static const char digits[] = "0123456789ABCDEF";

    for (size_t i = 0; i < name.length; i++) {
        unsigned char byte = (unsigned char)name.at[i];
        if (plain[byte]) {
            *out++ = name.at[i];
        } else {
            *out++ = '%';
            *out++ = digits[byte / 16];
            *out++ = digits[byte % 16];
        }
    }
    return out;
}
