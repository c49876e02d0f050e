/* ecvt, fcvt and gcvt, the ancestors of printf's %e, %f and %g. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Room for the greatest double's digits, as many as count after the point, and an exponent. */
#define ROOM (DBL_MAX_10_EXP + DBL_DECIMAL_DIG + 8)

/* Puts the digits alone in `digits`. `count` is of all of them, or of those after the point. */
static char *convert(double value, int count, bool is_fixed, int *point, int *sign, char *digits)
{
    char text[ROOM];
    char *next = text, *out = digits;

    count = MIN(count, DBL_DECIMAL_DIG);
    *sign = !!signbit(value);
    *point = 0;
    if (!isfinite(value)) {
        snprintf(text, sizeof(text), "%f", value);
        *sign = 0;
        return memcpy(digits, text, strlen(text) + 1);
    }
    if (is_fixed && count >= 0) {
        snprintf(text, sizeof(text), "%.*f", count, fabs(value));
        *point = (int)strcspn(text, ".");
        for (; value != 0 && (*next == '0' || *next == '.'); next++)
            *point -= *next == '0';
    } else {
        /* fcvt with a negative count rounds before the point, and keeps at least one digit. */
        int whole = is_fixed ? snprintf(NULL, 0, "%.0f", trunc(fabs(value))) : 0;
        int kept = MAX(is_fixed ? whole + count : count, 1);

        snprintf(text, sizeof(text), "%.*e", kept - 1, fabs(value));
        char *exponent = strchr(text, 'e');
        *point = (int)strtol(exponent + 1, NULL, 10) + 1;
        *exponent = '\0';
        if (!is_fixed && count <= 0)
            *text = '\0';
    }
    for (; *next; next++) {
        if (*next != '.')
            *out++ = *next;
    }
    while (is_fixed && out - digits < *point)
        *out++ = '0';
    *out = '\0';
    return digits;
}

char *ecvtbuf(double value, int count, int *point, int *sign, char *digits)
{
    return convert(value, count, false, point, sign, digits);
}

char *fcvtbuf(double value, int count, int *point, int *sign, char *digits)
{
    return convert(value, count, true, point, sign, digits);
}

char *ecvt(double value, int count, int *point, int *sign)
{
    static char digits[DBL_DECIMAL_DIG + 1];

    return convert(value, count, false, point, sign, digits);
}

char *fcvt(double value, int count, int *point, int *sign)
{
    static char digits[ROOM];

    return convert(value, count, true, point, sign, digits);
}

char *gcvt(double value, int count, char *text)
{
    sprintf(text, "%.*g", MIN(count, DBL_DECIMAL_DIG), value);
    return text;
}

char *ecvtf(float value, int count, int *point, int *sign)
{
    return ecvt(value, count, point, sign);
}

char *fcvtf(float value, int count, int *point, int *sign)
{
    return fcvt(value, count, point, sign);
}

char *gcvtf(float value, int count, char *text)
{
    return gcvt(value, count, text);
}
