/* What newlib asks about the locale, and leaves undefined in this build. It is always "C". */
#include <locale.h>
#include <wchar.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): newlib names these */
int __collate_load_error = 1; /* no table of an order is loaded */

int __collate_range_cmp(int first, int second)
{
    return (unsigned char)first - (unsigned char)second;
}

/* towctrans converts to Unicode and back with these. Wide characters are Unicode already. */
wint_t _jp2uc_l(wint_t character, struct __locale_t *locale __unused)
{
    return character;
}

wint_t _uc2jp_l(wint_t character, struct __locale_t *locale __unused)
{
    return character;
}
/* NOLINTEND(bugprone-reserved-identifier) */
