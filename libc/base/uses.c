#include "base/uses.h"

uint32_t declared_uses;

void declare_uses(void)
{
    declared_uses = __chcore_uses;
}
