#include <chcore/json.h>

#include <math.h>

/* The length of the well-formed multi-byte sequence at `text`, or 0 (RFC 3629, section 4). */
static size_t utf8_length(const unsigned char *text)
{
    unsigned lead = text[0];
    unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

    if (lead < 0xc2 || lead > 0xf4 || text[1] < low || text[1] > high)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

static void put_string(FILE *out, const char *value)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)value; *at;) {
        size_t length = *at < 0x80 ? 1 : utf8_length(at);
        if (*at == '"' || *at == '\\')
            fprintf(out, "\\%c", *at);
        else if (*at < ' ' || *at == 0x7f)
            fprintf(out, "\\u%04x", *at);
        else if (length)
            fwrite(at, 1, length, out);
        else
            fputs("\\ufffd", out);
        at += length ? length : 1;
    }
    fputc('"', out);
}

/* Gives the stream, ready for the value. */
static FILE *put_key(struct json *line, const char *key)
{
    if (line->has_fields)
        fputs(", ", line->out);
    line->has_fields = true;
    put_string(line->out, key);
    fputs(": ", line->out);
    return line->out;
}

struct json json_begin(FILE *out)
{
    fputc('{', out);
    return (struct json){.out = out};
}

void json_string(struct json *line, const char *key, const char *value)
{
    if (value)
        put_string(put_key(line, key), value);
    else
        json_null(line, key);
}

void json_int(struct json *line, const char *key, int64_t value)
{
    fprintf(put_key(line, key), "%lld", (long long)value);
}

void json_uint(struct json *line, const char *key, uint64_t value)
{
    fprintf(put_key(line, key), "%llu", (unsigned long long)value);
}

void json_double(struct json *line, const char *key, double value)
{
    if (isfinite(value))
        fprintf(put_key(line, key), "%.15g", value);
    else
        json_null(line, key);
}

void json_number(struct json *line, const char *key, const char *digits)
{
    fputs(digits, put_key(line, key));
}

void json_bool(struct json *line, const char *key, bool value)
{
    fputs(value ? "true" : "false", put_key(line, key));
}

void json_null(struct json *line, const char *key)
{
    fputs("null", put_key(line, key));
}

void json_end(struct json *line)
{
    fputs("}\n", line->out);
}

struct json json_begin_object(struct json *line, const char *key)
{
    put_key(line, key);
    return json_begin(line->out);
}

void json_end_object(struct json *object)
{
    fputc('}', object->out);
}
