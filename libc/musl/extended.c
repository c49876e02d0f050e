#include "musl/extended.h"

#include <fenv.h>
#include <float.h>

#include "base/uses.h"

#define TOP_BIT (1ULL << EXTENDED_POINT)
#define DOUBLE_POINT (DBL_MANT_DIG - 1)
#define LONG_DOUBLE_BYTES 16

/* The System V ABI's va_list. */
struct argument_list {
    unsigned general_offset, vector_offset;
    const char *on_stack, *saved_registers;
} __attribute__((may_alias));

/* `field` is the exponent as it is stored, and `limit` is the format's DBL_MAX_EXP. */
static struct extended unpack(bool is_negative, int field, int limit, uint64_t significand)
{
    struct extended number = {.is_negative = is_negative};

    if (field == 2 * limit - 1) {
        number.kind = significand == TOP_BIT ? EXTENDED_INFINITE : EXTENDED_NAN;
    } else if (field && !(significand & TOP_BIT)) {
        number.kind = EXTENDED_NAN; /* an "unnormal", which the x87 refuses as an operand */
    } else if (significand) {
        int shift = __builtin_clzll(significand);
        number.significand = significand << shift;
        number.exponent = (int16_t)((field ? field : 1) - (limit - 1) - shift);
    }
    return number;
}

struct extended extended_from_double(va_list *arguments)
{
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller has started the list */
    union {
        double value;
        uint64_t bits;
    } given = {va_arg(*arguments, double)};
    int field = (int)(given.bits >> DOUBLE_POINT) & (2 * DBL_MAX_EXP - 1);
    uint64_t fraction = given.bits << (EXTENDED_POINT - DOUBLE_POINT) & ~TOP_BIT;

    return unpack(given.bits & TOP_BIT, field, DBL_MAX_EXP, field ? fraction | TOP_BIT : fraction);
}

/* gcc may copy a long double through the x87, so this finds it on the stack as the ABI says. */
struct extended extended_from_long_double(va_list *arguments)
{
    struct argument_list *list = (struct argument_list *)arguments;
    const char *bytes = list->on_stack + (-(uintptr_t)list->on_stack % LONG_DOUBLE_BYTES);
    const struct __attribute__((may_alias)) {
        uint64_t significand;
        uint16_t exponent : 15, is_negative : 1;
    } *given = (const void *)bytes;

    list->on_stack = bytes + LONG_DOUBLE_BYTES;
    return unpack(given->is_negative, given->exponent, LDBL_MAX_EXP, given->significand);
}

static GUARDED_BY_USES int x87_rounding_mode(void)
{
    uint16_t control;

    __asm__ volatile("fnstcw %0" : "=m"(control));
    return control & FE_TOWARDZERO;
}

bool extended_rounds_up(bool is_negative, bool is_odd, int beyond_half)
{
    /* A program with no x87 code cannot have set the mode, and might find its caller's there. */
    int mode = declared_uses & USES_X87 ? x87_rounding_mode() : FE_TONEAREST;

    if (mode == FE_TONEAREST)
        return beyond_half > 0 || (beyond_half == 0 && is_odd);
    return mode == (is_negative ? FE_DOWNWARD : FE_UPWARD);
}
