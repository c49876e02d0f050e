#include "handler/numbers.h"

#include "base/uses.h"

#define SSE_CONTROL_DEFAULT 0x1f80

static GUARDED_BY_USES void set_x87_aside(struct number_state *saved)
{
    __asm__ volatile("fnstenv %0; fninit" : "=m"(saved->x87));
}

static GUARDED_BY_USES void put_x87_back(const struct number_state *saved)
{
    __asm__ volatile("fldenv %0" : : "m"(saved->x87));
}

static GUARDED_BY_USES uint32_t exchange_sse(uint32_t control)
{
    uint32_t before;

    __asm__ volatile("stmxcsr %0; ldmxcsr %1" : "=m"(before) : "m"(control));
    return before;
}

void numbers_set_aside(struct number_state *saved)
{
    if (declared_uses & USES_X87)
        set_x87_aside(saved);
    if (declared_uses & USES_SSE_CONTROL)
        saved->sse = exchange_sse(SSE_CONTROL_DEFAULT);
}

void numbers_put_back(const struct number_state *saved)
{
    if (declared_uses & USES_X87)
        put_x87_back(saved);
    if (declared_uses & USES_SSE_CONTROL)
        exchange_sse(saved->sse);
}
