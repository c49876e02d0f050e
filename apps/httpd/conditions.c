#define _XOPEN_SOURCE 700 /* for strptime */
#include "conditions.h"

#define DATE_BYTES sizeof("Wednesday, 09-Nov-94 08:49:37 GMT")

struct field {
    unsigned lines;
    struct text value; /* of the last line */
};

static struct field find_field(struct text fields, struct text wanted)
{
    struct field field = {0};
    struct text line, name;

    while (text_take_line(&fields, &line)) {
        if (text_split(&line, ':', &name) && text_matches(name, wanted)) {
            field.lines++;
            field.value = text_trim(line);
        }
    }
    return field;
}

static bool matches_any_file(struct field tags)
{
    return tags.lines == 1 && text_equals(tags.value, TEXT("*"));
}

/* A year of two digits is the latest such year that is at most 50 years ahead. */
static int whole_year(int year, time_t now)
{
    struct tm today = {0};

    gmtime_r(&now, &today);
    int latest = today.tm_year + 50;
    return latest - (latest + 100 - year % 100) % 100;
}

/* Not a count of seconds, but a later date has a greater rank. */
static int64_t rank_of(const struct tm *date)
{
    int64_t day = (date->tm_year * 12LL + date->tm_mon) * 32 + date->tm_mday;
    return ((day * 24 + date->tm_hour) * 60 + date->tm_min) * 61 + date->tm_sec;
}

/* False unless the field is one date, in one of the three forms of RFC 9110, section 5.6.7. */
static bool read_date(struct field field, time_t now, int64_t *rank)
{
    static const char *const forms[] = {
        "%a, %d %b %Y %H:%M:%S GMT",
        "%A, %d-%b-%y %H:%M:%S GMT",
        "%a %b %d %H:%M:%S %Y",
    };
    char string[DATE_BYTES] = "";

    if (field.lines != 1 || field.value.length >= sizeof(string))
        return false;
    memcpy(string, field.value.at, field.value.length);
    for (size_t i = 0; i < sizeof(forms) / sizeof(*forms); i++) {
        struct tm parts = {0};
        const char *end = strptime(string, forms[i], &parts);
        if (!end || *end)
            continue;
        if (strstr(forms[i], "%y"))
            parts.tm_year = whole_year(parts.tm_year, now);
        *rank = rank_of(&parts);
        return true;
    }
    return false;
}

/* In the order of RFC 9110, section 13.2.2: a field of tags, if there is one, overrules a date. */
enum http_status http_judge_conditions(struct text fields, time_t modified, time_t now)
{
    struct field match = find_field(fields, TEXT("if-match"));
    struct field none_match = find_field(fields, TEXT("if-none-match"));
    struct tm changed;
    bool has_date = modified && gmtime_r(&modified, &changed);
    int64_t date;

    if (match.lines && !matches_any_file(match))
        return HTTP_PRECONDITION_FAILED;
    if (!match.lines && has_date &&
        read_date(find_field(fields, TEXT("if-unmodified-since")), now, &date) &&
        rank_of(&changed) > date)
        return HTTP_PRECONDITION_FAILED;
    if (none_match.lines)
        return matches_any_file(none_match) ? HTTP_NOT_MODIFIED : HTTP_OK;
    if (has_date && read_date(find_field(fields, TEXT("if-modified-since")), now, &date) &&
        rank_of(&changed) <= date)
        return HTTP_NOT_MODIFIED;
    return HTTP_OK;
}
